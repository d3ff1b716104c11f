"""Bags for tests: the shipped sample, and another lab's, whose motion has a closed form."""

import hashlib
import json
from pathlib import Path

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from cyton_grasp_planner.cli.main import main
from cyton_grasp_planner.dataset.bag import Bag
from cyton_grasp_planner.dataset.channels import Channel
from cyton_grasp_planner.dataset.decoding import known_types, types_of
from cyton_grasp_planner.dataset.writing import BagWriter

SAMPLE = Path(__file__).resolve().parents[2] / "examples/bags/sample"
SAMPLE_VERDICTS = [True, False, False]
EPOCH = 1_700_000_000
CYCLE = 8.0  # [s] Of one attempt of the gantry.
LIFT, CREEP = 0.1, 0.004  # [m]


def _link(name, size, z):
    box = f'<origin xyz="0 0 {z}"/><geometry><box size="{size}"/></geometry>'
    return f'<link name="{name}"><collision>{box}</collision></link>'


def _slide(name, parent, child, origin, axis, upper, extra=""):
    return (
        f'<joint name="{name}" type="prismatic"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{origin}"/><axis xyz="{axis}"/>{extra}'
        f'<limit lower="0" upper="{upper}" effort="20" velocity="1"/></joint>'
    )


GANTRY = f"""<robot name="gantry"><link name="frame"/>
{_link("palm", "0.1 0.03 0.02", 0.01)}
{_link("left", "0.01 0.02 0.05", -0.026)}{_link("right", "0.01 0.02 0.05", -0.026)}
{_slide("hoist", "frame", "palm", "0 0 0.06", "0 0 1", 0.3)}
{_slide("jaw", "palm", "left", "0.005 0 0", "1 0 0", 0.04)}
{_slide("jaw2", "palm", "right", "-0.005 0 0", "-1 0 0", 0.04, '<mimic joint="jaw"/>')}
</robot>"""
BENCH = """version: 1
bodies:
  - {name: bench, box: [1, 1, 0.02], fixed: true, position: [0, 0, -0.01]}
  - {name: block, box: [0.03, 0.03, 0.04], position: [0, 0, 0.02]}
"""


def gantry_flags(folder, frame="marker"):
    (folder / "gantry.urdf").write_text(GANTRY)
    (folder / "bench.yaml").write_text(BENCH)
    tracked = ["--object-frame", frame] if frame else []
    return ["--robot", folder / "gantry.urdf", "--world", folder / "bench.yaml", *tracked]


def _gantry_state(time, outcome):
    """The hoist, the jaw and the block's height, which is None while it is hidden."""
    hoist = np.interp(time, [2, 3, 5.5, 6.5], [0, LIFT, LIFT, 0])
    jaw = np.interp(time, [0.5, 1.2, 7, 7.5], [0.03, 0.015, 0.015, 0.03])
    rise = {
        "held": hoist,
        "creeps": hoist - np.interp(time, [3, 4, 5.5, 6.5], [0, CREEP, CREEP, 0]),
        "missed": 0.0,
        "falls": hoist * (time < 3.5),
        "hidden": None if 3.1 < time < 7 else hoist,
    }[outcome]
    return hoist, jaw, None if rise is None else 0.02 + rise


def write_gantry_bag(
    path, outcomes, *, stamp=lambda t: t, delay=0.0, split=False, noise=0.0, ros1=False
):
    """A bag of /joint_states, /tf and a type of the lab's own, written by `rosbags`.

    `stamp` gives a header's time from the true one. A sighting is recorded `delay` [s] late.
    `noise` [m] is that of the sightings and of the jaw.
    In ROS 1 the topics have no leading slash, as `rosbag record joint_states tf` leaves them.
    """
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_JAZZY)
    store.register(get_types_from_msg("float32 volts", "lab_msgs/msg/Power"))
    if ros1:
        fields = "geometry_msgs/TransformStamped[] transforms"
        store.register(get_types_from_msg(fields, "tf2_msgs/msg/TFMessage"))
    rng, entries = np.random.default_rng(0), []

    def make(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def header(time, frame=""):
        moment = make("builtin_interfaces/Time", *divmod(round(stamp(time) * 1e9), 10**9))
        return make("std_msgs/Header", *[0] * ros1, moment, frame)

    def tf(time, parent, child, position):
        pose = (
            make("geometry_msgs/Vector3", *position),
            make("geometry_msgs/Quaternion", 0, 0, 0, 1),
        )
        parts = header(time, parent), child, make("geometry_msgs/Transform", *pose)
        return make("tf2_msgs/TFMessage", [make("geometry_msgs/TransformStamped", *parts)])

    entries.append((EPOCH, "/tf_static", tf(EPOCH, "frame", "camera", (1.0, 0, 0.5))))
    entries.append((EPOCH, "/power", make("lab_msgs/Power", 24.0)))
    none = np.empty(0)
    for index, outcome in enumerate(outcomes):
        for within in np.arange(0, CYCLE, 0.04):
            time = EPOCH + index * CYCLE + within
            hoist, jaw, height = _gantry_state(within, outcome)
            jaw += rng.normal(0, noise)
            joints = {"wheel": 1.0, "hoist": hoist, "jaw2" if split else "jaw": jaw}
            for names in [[name] for name in joints] if split else [list(joints)]:
                values = np.array([joints[name] for name in names])
                state = make("sensor_msgs/JointState", header(time), names, values, none, none)
                entries.append((time, "/joint_states", state))
            if height is not None:
                place = np.array([-1.0, 0, height - 0.5]) + rng.normal(0, noise, 3)
                entries.append((time + delay, "/tf", tf(time, "camera", "marker", place)))

    connections = {}
    with rosbag1.Writer(path) if ros1 else rosbag2.Writer(path, version=9) as writer:
        serialize = store.serialize_ros1 if ros1 else store.serialize_cdr
        for time, topic, message in sorted(entries, key=lambda entry: entry[0]):
            if topic not in connections:
                name, kind = topic[ros1:], message.__msgtype__
                connections[topic] = writer.add_connection(name, kind, typestore=store)
            data = serialize(message, message.__msgtype__)
            writer.write(connections[topic], round(time * 1e9), data)
    return path


def copy_sample(path, keep=lambda channel: True, edit=None, **options):
    """Rewrite the sample. `edit(topic, message)` may change each decoded message."""
    with BagWriter(path, **options) as writer:
        for channel, time, data in Bag(SAMPLE).messages(keep):
            if edit:
                store = types_of(channel)
                edit(channel.topic, message := store.deserialize_cdr(data, channel.type))
                data = bytes(store.serialize_cdr(message, channel.type))
            writer.write(channel, time, data)
    return path


def track_sample(path, kind, *, ours=True):
    """The sample with no simulator: a tracker reports the dice instead, in its camera's frame.

    `kind` is "scene", "pose" or "tf". If not `ours`, it has only /joint_states and TF.
    """
    store, camera = known_types(), np.array([1.0, -0.5, 2.0])

    def make(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def send(topic, message):
        name = message.__msgtype__
        channel = channels.setdefault(topic, Channel(topic, name, latched="static" in topic))
        writer.write(channel, time, bytes(store.serialize_cdr(message, name)))

    def tf(header, child, position, turn):
        pose = make("geometry_msgs/Transform", make("geometry_msgs/Vector3", *position), turn)
        return make("geometry_msgs/TransformStamped", header, child, pose)

    channels, dice = {}, ("d20", "d6", "d10")
    with BagWriter(path) as writer:
        for channel, time, data in Bag(SAMPLE).messages():
            if channel.topic == "/real/joint_states" and not ours:
                send("/joint_states", types_of(channel).deserialize_cdr(data, channel.type))
            elif channel.topic == "/mirror/settings" and ours and kind != "scene":
                track = {name: [kind, f"tag_{name}"] for name in dice}
                send(channel.topic, make("std_msgs/String", json.dumps({"track": track})))
            elif channel.topic == "/sim/scene":
                seen = store.deserialize_cdr(data, channel.type)
                if "/tf_static" not in channels:
                    mount = tf(
                        seen.header, "camera", camera, make("geometry_msgs/Quaternion", 0, 0, 0, 1)
                    )
                    send("/tf_static", make("tf2_msgs/TFMessage", [mount]))
                seen.header.frame_id, frames = "camera", []
                for name, pose in zip(seen.names, seen.poses, strict=True):
                    point = pose.position
                    point.x, point.y, point.z = place = [point.x, point.y, point.z] - camera
                    frames.append(tf(seen.header, f"tag_{name}", place, pose.orientation))
                    if kind == "pose" and name in dice:
                        send(f"/tag_{name}", make("geometry_msgs/PoseStamped", seen.header, pose))
                if kind == "scene":
                    send("/tracker/scene", seen)
                elif kind == "tf":
                    send("/tf", make("tf2_msgs/TFMessage", frames))
            elif ours and not channel.topic.startswith("/sim/"):
                writer.write(channel, time, data)
    return path


def digest(folder):
    """The name, time and content of everything in a folder."""
    return {
        str(path): (
            path.stat().st_mtime_ns,
            path.is_file() and hashlib.md5(path.read_bytes()).digest(),
        )
        for path in [folder, *folder.rglob("*")]
    }


def bag_json(capsys, *words, code=0):
    """Run `cyton-grasp bag ... --json` in this process."""
    capsys.readouterr()
    assert main(["bag", *map(str, words), "--json"]) == code
    return json.loads(capsys.readouterr().out)
