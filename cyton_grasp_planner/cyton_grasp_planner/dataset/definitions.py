"""The fields of those of our messages that evaluation reads, for bags that embed no definitions.

The planner installs without `cyton_grasp_msgs`. A test keeps the two the same.
"""

OUR_TYPES = {
    "ArmStatus": (
        "std_msgs/Header header; bool enabled; bool measured; bool paused; string device; "
        "string fault"
    ),
    "Body": (
        "string name; Shape[] shapes; geometry_msgs/Pose pose; float64 mass; "
        "float64[] center_of_mass; float64[] unit_inertia; float64 youngs_modulus; "
        "string material; bool fixed; string held_by"
    ),
    "BodyPoses": ("std_msgs/Header header; string[] names; geometry_msgs/Pose[] poses"),
    "Contact": (
        "string link; geometry_msgs/Point position; geometry_msgs/Vector3 normal; "
        "float64 friction; float64 torsion"
    ),
    "ContactForce": (
        "string first; string second; geometry_msgs/Point position; "
        "geometry_msgs/Vector3 normal; geometry_msgs/Vector3 force"
    ),
    "ContactForces": ("std_msgs/Header header; ContactForce[] contacts"),
    "Grasp": (
        "geometry_msgs/PoseStamped pose; sensor_msgs/JointState joints; "
        "geometry_msgs/PoseStamped pregrasp_pose; sensor_msgs/JointState pregrasp_joints; "
        "sensor_msgs/JointState squeeze; Contact[] contacts; float64 epsilon"
    ),
    "GraspAttempt": (
        "std_msgs/Header header; builtin_interfaces/Time started; string body; "
        "geometry_msgs/Pose body_pose; string hand; uint32 seed; float64 lift; "
        "float64 friction; Grasp grasp; Status status; sensor_msgs/JointState posture; "
        "string[] stages; builtin_interfaces/Time[] stage_starts"
    ),
    "GraspMark": ("builtin_interfaces/Time attempt; uint8 verdict; string note"),
    "Mesh": ("float64[] vertices; uint32[] faces"),
    "MirrorState": (
        "std_msgs/Header header; string[] name; float64[] real; float64[] target; "
        "float64[] simulated; geometry_msgs/Pose real_tool; geometry_msgs/Pose target_tool; "
        "geometry_msgs/Pose simulated_tool; bool real_online; bool sim_online; "
        "bool real_measured; bool drive_real; bool drive_sim; bool at_target; bool stopped; "
        "string stop_reason"
    ),
    "Robot": (
        "string name; string model; string urdf; string[] mesh_names; Mesh[] meshes; "
        "string mount; geometry_msgs/Pose pose; sensor_msgs/JointState joints"
    ),
    "Scene": ("std_msgs/Header header; Robot[] robots; Body[] bodies; string[] simulated_only"),
    "Shape": (
        "shape_msgs/SolidPrimitive primitive; Mesh mesh; geometry_msgs/Pose pose; "
        "std_msgs/ColorRGBA color"
    ),
    "Status": ("uint8 code; string message"),
}
