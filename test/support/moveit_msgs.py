"""`moveit_msgs.msg` if it is installed, or else stand-ins with the fields of 2.6 (Jazzy)."""

from importlib import import_module
from types import SimpleNamespace

FIELDS = {
    "GripperTranslation": {
        "direction": "geometry_msgs/Vector3Stamped",
        "desired_distance": "float32",
        "min_distance": "float32",
    },
    "Grasp": {
        "id": "string",
        "pre_grasp_posture": "trajectory_msgs/JointTrajectory",
        "grasp_posture": "trajectory_msgs/JointTrajectory",
        "grasp_pose": "geometry_msgs/PoseStamped",
        "grasp_quality": "float64",
        "pre_grasp_approach": "GripperTranslation",
        "post_grasp_retreat": "GripperTranslation",
        "post_place_retreat": "GripperTranslation",
        "max_contact_force": "float32",
        "allowed_touch_objects": "string[]",
    },
    "CollisionObject": {
        "header": "std_msgs/Header",
        "pose": "geometry_msgs/Pose",
        "id": "string",
        "type": "object_recognition_msgs/ObjectType",
        "primitives": "shape_msgs/SolidPrimitive[]",
        "primitive_poses": "geometry_msgs/Pose[]",
        "meshes": "shape_msgs/Mesh[]",
        "mesh_poses": "geometry_msgs/Pose[]",
        "planes": "shape_msgs/Plane[]",
        "plane_poses": "geometry_msgs/Pose[]",
        "subframe_names": "string[]",
        "subframe_poses": "geometry_msgs/Pose[]",
        "operation": "byte",
    },
}
OPERATIONS = {"ADD": b"\0", "REMOVE": b"\1", "APPEND": b"\2", "MOVE": b"\3"}


def load():
    try:
        return import_module("moveit_msgs.msg")
    except ImportError:
        pass
    classes = {"string": str, "float32": float, "float64": float, "byte": bytes}
    classes["object_recognition_msgs/ObjectType"] = object

    def resolve(name):
        package, _, short = name.partition("/")
        return classes.get(name) or getattr(import_module(f"{package}.msg"), short)

    def init(self, **values):
        """As strict as a generated class with its checks on."""
        fields = FIELDS[type(self).__name__]
        assert set(values) <= set(fields)
        for name, kind in fields.items():
            many, item = kind.endswith("[]"), resolve(kind.removesuffix("[]"))
            value = values.get(name, [] if many else b"\0" if item is bytes else item())
            assert all(isinstance(each, item) for each in (value if many else [value])), name
            setattr(self, name, value)

    for name, fields in FIELDS.items():
        constants = OPERATIONS if "operation" in fields else {}
        classes[name] = type(name, (), {"__slots__": list(fields), "__init__": init, **constants})
    return SimpleNamespace(**{name: classes[name] for name in FIELDS})
