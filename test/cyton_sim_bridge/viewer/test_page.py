"""The workbench without ROS, used through its socket."""

import io
import zipfile

import numpy as np
import pytest
import trimesh

from cyton_grasp_planner.collision.queries import collides
from cyton_grasp_planner.formats.load import load_robot, load_world
from cyton_grasp_planner.geometry.pose import difference, from_position, from_rpy
from cyton_grasp_planner.kinematics.forward import base_pose, link_pose
from cyton_grasp_planner.model.world import World
from cyton_sim_bridge.viewer import looks
from cyton_sim_bridge.viewer.hands import hands_for
from cyton_sim_bridge.viewer.offline import Offline
from cyton_sim_bridge.viewer.panels.figures import ghost
from cyton_sim_bridge.viewer.workbench import Workbench
from support.workbench import User

COMPILING = 600  # [s] A first run may have to compile the kernels.


@pytest.fixture(scope="module")
def served():
    backend = Offline(load_world("box_world"))
    with Workbench(backend) as workbench, User(workbench.address) as user:
        yield user, lambda: backend.snapshot().world


@pytest.fixture
def user(served):
    return served[0]


@pytest.fixture
def world(served):
    return served[1]


def tool_pose(world):
    return link_pose(world.arm.robot, world.arm.posture, "tool", base_pose(world, "arm"))


def select(user, body):
    user.set("Body", body)
    user.read(rf"{body}: \d+ ×")


def test_a_slider_poses_the_robot_and_the_read_out_follows(user, world):
    user.set("elbow_pitch", -60.0)
    user.wait(lambda: world().arm.joints.get("elbow_pitch") == pytest.approx(-np.pi / 3))
    user.read(rf"z \[mm\] {1000 * tool_pose(world())[2, 3]:.1f} ")
    user.read(r"quaternion w 0\.\d{4}")
    user.read(r"α \[°\] shoulder_roll")
    user.set("elbow_pitch", float("nan"))
    user.read("'elbow_pitch' is nan")
    assert np.isfinite(world().arm.posture).all()


def test_a_choice_counts_though_the_control_was_put_back_to_it():
    with Workbench(Offline(World())) as workbench, User(workbench.address) as user:
        pace, chosen = workbench.page.gui.add_dropdown("Pace", ["fast", "slow"]), []
        workbench.page.on_change(pace, lambda event: chosen.append(event.value))
        user.set("Pace", "slow")
        user.wait(lambda: chosen)
        pace.value = "fast"  # As a refresh does, until word of the change has come back.
        user.set("Pace", "fast")
        user.wait(lambda: chosen == ["slow", "fast"])


def test_an_event_sees_a_change_that_no_frame_has_shown_yet():
    backend, seen = Offline(load_world("box_world")), []
    with Workbench(backend) as workbench, User(workbench.address) as user:
        page = workbench.page

        def queue_both():
            page.post(backend.remove_body, "d6")
            page.post(lambda: seen.append(page.find("d6")))

        page.post(queue_both)
        assert user.wait(lambda: seen) == [None]


def test_the_tool_follows_its_handle_or_says_why_not(user, world):
    user.set("Tool handle", True)
    user.wait(lambda: difference(user.handle("tool"), tool_pose(world()))[0] < 1e-4)
    arm = world().arm
    goal = link_pose(arm.robot, 0.9 * arm.posture, "tool", base_pose(world(), "arm"))
    user.drag("tool", goal)
    user.wait(lambda: max(difference(tool_pose(world()), goal)) < 1e-4, timeout=COMPILING)
    user.drag("tool", from_position((2, 0, 0)) @ goal)
    user.read("tool cannot reach that pose")
    assert max(difference(tool_pose(world()), goal)) < 1e-4


def test_each_look_draws_the_arm_another_way(user, world):
    def colors():
        return {tuple(node.get("color", ())) for node in user.drawn("arm")}

    links = sum(bool(link.visuals) for link in world().arm.robot.links)
    user.set("Look", looks.COLORED)
    user.wait(lambda: len(colors()) == len(user.drawn("arm")) == links)
    user.set("Look", looks.METALLIC)
    user.wait(lambda: [node["type"] for node in user.drawn("arm")] == ["GlbMessage"] * links)
    user.set("Look", looks.PLAIN)
    user.wait(lambda: len(colors()) == 2 and () not in colors())
    user.set("Look", looks.FROZEN)
    user.wait(lambda: len(user.drawn("arm")) == 1)
    # It is in the free hand's way: that hand, put where the frozen one is, is inside it.
    user.press("Bring a free hand")
    user.wait(lambda: user.nodes["/handles/hand"].get("visible"), timeout=COMPILING)
    user.drag("hand", tool_pose(world()))
    user.press("Move", "Close")
    user.read("the hand is inside arm")
    user.press("Put it away")
    user.set("Look", looks.AS_BUILT)
    user.control("elbow_pitch")


def test_a_ghost_has_only_the_links_that_differ_and_a_squeeze_is_no_difference(world):
    robot, solid = world().arm.robot, world().arm.posture

    def links(holding=False, **changes):
        posture = solid + [changes.get(joint.name, 0.001 * holding) for joint in robot.driven]
        return len(ghost(robot, posture, solid, np.eye(4), (0, 0, 1, 0.5), holding))

    assert links() == links(holding=True, gripper=-0.01) == 0
    assert 2 <= links(gripper=-0.01) < links(wrist_yaw=0.1) < links(shoulder_roll=0.1)


def test_plan_step_shake_and_see_the_wrench_space(user):
    select(user, "d6")
    user.set("Time [s]", 60.0)
    user.set("Grasps wanted", 3)
    user.press("Plan")
    user.read(r"best so far .* 3 0\.\d+", COMPILING)
    user.press("Keep the best so far")
    user.read("Found 3 grasps on d6")
    user.press("Step", "Next")
    epsilon = user.read(r"Grasp 2 of 3 on d6: epsilon (\S+)")[1]
    user.read(rf" 2 {epsilon} \d+")
    user.wait(lambda: all(map(user.drawn, ("hand", "contacts", "cones", "weakest"))))
    user.set("Friction cones", False)
    user.wait(lambda: not user.drawn("cones"))

    user.set("Measure it", True)
    passive = user.read(r"passive active sum 1 (\S+) 0 within [01] dimension", COMPILING)[1]
    assert float(passive) == pytest.approx(float(epsilon), abs=2e-3)
    user.read(r"takes normal forces of 0\.\d+ N in all.* gripper -0\.\d+")
    user.set("Against", "Gravity")
    user.wait(lambda: float(user.read(r"active sum 1 (\S+)")[1]) > float(passive))
    user.set("Measure it", False)

    user.set("Show it", True)
    spans = user.read(r"from to fx (\S+) (\S+) fy (\S+) (\S+) fz (\S+) (\S+)").groups()
    assert (np.array(spans, dtype=float) * ([-1, 1] * 3) > 0.9 * float(epsilon)).all()
    user.set("Fix fx", True)
    user.read("Fix three coordinates, not 4")
    user.set("Fix ty", False)
    user.read(r"from to fy .* fz .* ty ")
    user.set("Show it", False)
    user.wait(lambda: not user.drawn("wrench"))

    user.press("Shake it")
    user.read(r"Grasp 2 held: the body moved \d", COMPILING)


def test_a_free_gripper_approaches_closes_and_is_scored_as_it_is_dragged(user, world):
    select(user, "d6")
    user.press("Bring a free hand")
    user.read("Free hand at d6", COMPILING)
    user.press("Bring a free hand")  # Above the die, though a planned grasp was on show before.
    die = world().body("d6").world_from_body[:3, 3]
    user.wait(lambda: user.handle("hand")[2, 3] > die[2] + 0.012)
    assert user.handle("hand")[:2, 3] == pytest.approx(die[:2], abs=1e-3)
    user.press("Move", "Close")
    user.read("Nothing touches it")
    user.press("Move", "Approach")
    user.read("has come up to (d6|table)")
    grippy = float(user.read(r"Free hand on d6: epsilon (\S+)")[1])
    user.set("Set friction", True)
    user.set("Friction", 0.0)
    user.read("Free hand on d6: no force closure")
    user.set("Set friction", False)
    user.drag("hand", from_position((0, 0, 0.1)) @ user.handle("hand"))
    user.read("Nothing touches it")
    assert grippy > 0.1


def test_eigengrasp_sliders_move_the_fingers(user):
    user.set("Hand", "three_finger_hand")
    user.press("Bring a free hand")
    links = sum(bool(link.visuals) for link in load_robot("three_finger_hand").links)
    user.wait(lambda: len(user.drawn("hand")) == links, timeout=COMPILING)
    user.control("Shape 1")
    user.read("The fingers are open")
    for label in ("Closure", "Shape 1"):
        tip = f"/hand/{links - 1}"
        before = user.pose(tip)
        user.set(label, 0.5)
        user.wait(lambda t=tip, b=before: difference(user.pose(t), b)[1] > 0.02)
    user.press("Put it away")
    user.wait(lambda: not user.drawn("hand"))


def test_a_graspit_world_offers_its_own_hand_first(shared):
    world = load_world(shared / "graspit/worlds/plannerMug.xml")
    assert next(iter(hands_for(world).values()))() is world.robots[0].robot


def test_bodies_are_added_dragged_saved_and_removed(user, world, tmp_path):
    select(user, "d8")
    user.set("Size [mm]", [30.0, 20.0, 10.0])
    user.set("Material", "rubber")
    user.press("Add")
    user.read("box: 30 × 20 × 10 mm, rubber")
    user.upload("clip.stl", trimesh.creation.icosphere(1, 12.0).export(file_type="stl"))
    user.read("clip: 24 × 24 × 24 mm")
    for new in world().bodies[-2:]:
        others = [each for each in world().bodies if each is not new]
        pose = new.world_from_body
        assert not any(collides(new.body, pose, o.body, o.world_from_body) for o in others)
        assert new.body.mesh.transformed(pose).bounds[0, 2] == pytest.approx(0.4, abs=0.002)

    user.set("Body handle", True)
    user.handle("body")
    user.drag("body", goal := from_rpy((0.6, 0.1, 0.5), (0.1, 0.2, 0.3)))
    user.wait(lambda: np.allclose(world().body("clip").world_from_body, goal))

    user.press("Save the world")
    ((name, content),) = user.wait(lambda: [d for d in user.downloads.values() if d[1]])
    assert name == "world.zip"
    zipfile.ZipFile(io.BytesIO(content)).extractall(tmp_path)
    saved = load_world(tmp_path / "world.yaml")
    assert saved.arm.posture == pytest.approx(world().arm.posture, abs=1e-6)
    for mine, its in zip(world().bodies, saved.bodies, strict=True):
        assert (its.name, its.fixed) == (mine.name, mine.fixed)
        assert its.body.material == mine.body.material
        assert its.body.mesh.bounds == pytest.approx(mine.body.mesh.bounds, abs=1e-6)
        assert its.world_from_body == pytest.approx(mine.world_from_body, abs=1e-6)

    user.press("Remove")
    user.read("Removed clip")
    user.wait(lambda: "clip" not in user.control("Body")["options"])


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("notes.txt", b"hello", "notes.txt: unknown mesh format"),
        ("torn.obj", b"v 0 0 0\nf 1 2 3\n", "torn.obj: "),
        ("huge.obj", b"v 0 0 0\nv 1e6 0 0\nv 0 1 0\nf 1 2 3\n", "check Mesh units"),
    ],
)
def test_a_bad_mesh_is_explained_and_adds_nothing(user, world, name, content, words):
    before = world()
    user.upload(name, content)
    user.read(words)
    assert world() is before
