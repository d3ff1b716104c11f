# A robot that stands in a scene.

string name
string model             # The name of a shipped model, or empty for any other robot.
string urdf              # Its description.
string[] mesh_names      # Each mesh filename in `urdf` ...
Mesh[] meshes            # ... and its triangles, before the URDF's scale.
string mount             # "robot/link" that carries it, or empty when it stands in the world.
geometry_msgs/Pose pose  # Of its base, in the mount's frame, or else in the scene's.
sensor_msgs/JointState joints  # Driven joints that do not start at rest [rad or m].
