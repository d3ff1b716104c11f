# A triangle mesh. Flat arrays cross the wire several times faster than shape_msgs/Mesh.

float64[] vertices  # x, y, z of each vertex [m].
uint32[] faces      # Three vertex indices for each triangle.
