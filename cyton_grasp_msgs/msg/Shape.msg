# One piece of a body: a primitive or, when the primitive's type is 0, a mesh.

shape_msgs/SolidPrimitive primitive  # BOX, SPHERE, CYLINDER or CONE [m].
Mesh mesh
geometry_msgs/Pose pose              # Of the shape, in the body's frame.
std_msgs/ColorRGBA color
