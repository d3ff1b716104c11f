"""The workbench over one launch of the demo: in real Chromium, and through its socket."""

import http.server
import re
import threading

import numpy as np
import pytest
import viser
from cyton_grasp_msgs.msg import BodyPoses, GraspAttempt, GraspMark, MirrorState, Robot, SimState
from cyton_grasp_msgs.srv import MountRobot, TakeAway
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_msgs.msg import String
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from cyton_grasp_planner.formats.load import load_robot
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.ros.geometry import pose_to_message
from support.browser import choose, chromium, enter, in_plain_view, needs_chromium, press, read, row
from support.processes import CYTON_GRASP, Process, cyton_grasp
from support.ros import Client
from support.workbench import User

MARKUP = "<img src=x onerror=document.title='hit'> **bold** {1+1}"


@pytest.fixture(scope="module")
def ros():
    assert cyton_grasp("compile", timeout=600).returncode == 0
    with Client("bench") as client, Process(CYTON_GRASP, "launch", "demo", "namespace:=bench") as p:
        client.receive(MirrorState, "mirror/state", lambda now: now.at_target)
        p.wait_for_output("Ready to plan")
        yield client
        assert p.stop() == 0
        assert "Traceback" not in p.output


@pytest.fixture(scope="module")
def address(ros):
    return ros.receive(String, "viewer/address", latched=True).data


@pytest.fixture
def user(address):
    with User(address) as connected:
        connected.control("wrist_yaw")
        yield connected


def state(ros, accept=lambda _: True):
    return ros.receive(MirrorState, "mirror/state", accept)


def joint(now, name):
    """Its real, target and simulated values [degrees]."""
    index = now.name.index(name)
    return np.degrees([now.real[index], now.target[index], now.simulated[index]])


def near(name, values):
    return lambda now: np.allclose(joint(now, name), values, atol=1.2)


def height(ros, body):
    scene = ros.receive(BodyPoses, "sim/scene")
    return scene.poses[scene.names.index(body)].position.z


def test_a_draft_goes_only_to_the_driven_arm_and_only_when_asked(ros, user):
    user.read(r"real\* target simulated .* Commanded, not measured")
    user.set("Drive real", False)
    state(ros, lambda now: not now.drive_real)
    user.set("Move at once", False)
    user.set("wrist_yaw", 15.0)
    user.wait(lambda: user.drawn("target"), "the ghost")
    assert near("wrist_yaw", (0, 0, 0))(state(ros))
    user.press("Go to", "Target")
    state(ros, near("wrist_yaw", (0, 15, 15)))
    user.read(r"wrist_yaw -?0\.\d° 15\.0° 1[45]\.\d°")
    user.wait(lambda: user.drawn("real") and not user.drawn("target"), "the real arm, left behind")
    user.set("Drive real", True)
    user.set("Move at once", True)
    state(ros, lambda now: now.drive_real)
    user.press("Go to", "Home")
    state(ros, lambda now: now.at_target and near("wrist_yaw", (0, 0, 0))(now))


def test_the_simulator_is_paused_stepped_and_paced(ros, user):
    def clock(accept):
        return ros.receive(SimState, "sim/state", accept, latched=True)

    user.press("Time", "Pause")
    user.read("The simulation is paused")
    paused = clock(lambda now: now.paused)
    user.press("Time", "Step")
    assert clock(lambda now: now.time > paused.time).time == pytest.approx(paused.time + 0.01)
    user.set("Speed", "0.5×")
    clock(lambda now: now.real_time_factor == 0.5)
    user.set("Speed", "1×")
    user.press("Time", "Run")
    clock(lambda now: now.real_time_factor == 1 and not now.paused)


def test_a_simulators_fault_is_shown(ros, user):
    def shown():  # The sound simulator goes on publishing its own state in between.
        ros.publish("sim/state", SimState(paused=True, fault="it blew up at d4"), latched=True)
        return "The simulation has paused it blew up at d4" in user.text

    user.wait(shown)


def test_a_body_is_spawned_moved_and_removed_in_the_simulator(ros, user):
    user.set("Name", "cube")
    user.press("Add")
    user.read("Added cube")
    user.read(r"table on cube 0\.09")  # Its weight: 9.6 g.
    user.wait(lambda: user.drawn("forces"))
    user.set("Body handle", True)
    user.handle("body")
    user.drag("body", from_position((0.6, 0.0, 0.39)))
    user.read("cube.* inside .*table")
    user.drag("body", from_position((0.6, 0.0, 0.42)))
    ros.receive(BodyPoses, "sim/scene", lambda m: abs(m.poses[-1].position.x - 0.6) < 0.002)
    user.set("Body handle", False)
    user.press("Remove")
    ros.receive(BodyPoses, "sim/scene", lambda m: "cube" not in m.names)
    user.wait(lambda: "cube" not in user.control("Body")["options"])


def test_a_gripper_that_is_taken_off_is_drawn_where_the_simulator_has_it(ros, user):
    def parts():
        names = [name for name in user.nodes if re.fullmatch(r"/arm/\d+", name)]
        return np.array([user.pose(name)[:3, 3] for name in names])

    def aside():
        return (np.linalg.norm(parts() - (-0.6, 0.0, 0.5), axis=1) < 0.1).sum()

    whole = sum(bool(link.visuals) for link in load_robot("cyton_alpha").links)
    user.wait(lambda: len(parts()) == whole)
    piece = ros.call(TakeAway, "sim/unmount", name="arm/gripper_palm").name
    robot = Robot(name=piece, pose=pose_to_message(from_position((-0.6, 0.0, 0.5))))
    assert ros.call(MountRobot, "sim/mount", robot=robot).status.code == 0
    user.wait(lambda: aside() >= 3 and len(parts()) == whole)
    user.press("Time", "Reset")
    user.wait(lambda: not aside() and len(parts()) == whole and "simulator only" not in user.text)


def test_rviz_gets_what_the_page_draws(ros, user):
    user.set("Body", "d6")
    user.set("Within reach", False)
    user.set("Time [s]", 60.0)  # A short search may find nothing on a busy machine.
    user.press("Plan")
    user.set("Within reach", True)
    user.read(r"Grasp 1 of \d+ on d6")
    user.press("Keep the best so far")
    user.read(r"Found \d+ grasps? on d6")
    layers = {"arm", "hand", "contacts", "cones", "weakest"}
    markers = ros.receive(
        MarkerArray,
        "workbench_markers",
        lambda array: layers <= {marker.ns for marker in array.markers},
        latched=True,
    ).markers
    (cones,) = (marker for marker in markers if marker.ns == "cones")
    at = cones.pose.position
    user.wait(lambda: user.drawn("cones"))
    assert (at.x, at.y, at.z) == pytest.approx(user.pose("/cones/0")[:3, 3], abs=1e-3)
    assert {marker.header.frame_id for marker in markers} == {"world"}


@pytest.fixture(scope="class")
def page(address):
    with chromium(paint=False) as opened:
        opened.goto(address)
        read(opened, "At the target")
        yield opened


@needs_chromium
class TestInChromium:
    def test_a_slider_moves_the_joint_on_the_ros_side(self, ros, page):
        track = row(page, "wrist_yaw").locator(".mantine-Slider-track").bounding_box()
        page.mouse.move(track["x"] + 0.6 * track["width"], track["y"] + track["height"] / 2)
        page.mouse.down()
        state(ros, lambda now: joint(now, "wrist_yaw")[1] > 5)
        page.mouse.up()
        state(ros, lambda now: now.at_target)
        figure = row(page, "wrist_yaw").locator("input").last
        angle = joint(state(ros), "wrist_yaw")[1]
        ros.wait_until(lambda: float(figure.input_value()) == pytest.approx(angle, abs=0.1))
        assert 10 < angle < 25
        state(ros, near("wrist_yaw", [angle] * 3))

    def test_a_typed_value_is_sent_whole_and_only_on_enter(self, ros, page):
        def type_in(typed, then):
            field = row(page, "wrist_roll").locator("input").last
            field.clear()
            field.press_sequentially(typed, delay=200)
            field.press(then)

        before = joint(state(ros), "wrist_roll")
        type_in("17", "Tab")
        type_in("999", "Enter")
        page.wait_for_function("[...errorsShown].join().includes('so not to 999')")
        assert joint(state(ros), "wrist_roll")[1] == before[1]
        type_in("-12,5", "Enter")
        state(ros, near("wrist_roll", [-12.5] * 3))

    def test_stop_halts_a_move_and_a_reloaded_page_knows_it(self, ros, page):
        assert in_plain_view(page.get_by_role("button", name="STOP"))
        stop = page.get_by_role("button", name="STOP").bounding_box()
        ros.call(SetParameters, "mirror/set_parameters", parameters=speed(0.03))
        enter(page, "shoulder_roll", "-80")
        state(ros, lambda now: joint(now, "shoulder_roll")[2] < 44)
        page.mouse.click(stop["x"] + stop["width"] / 2, stop["y"] + stop["height"] / 2)
        halted = joint(state(ros, lambda now: now.stopped), "shoulder_roll")
        ros.call(SetParameters, "mirror/set_parameters", parameters=speed(1.0))
        assert (halted > -70).all()

        page.reload()
        page.get_by_text("Stopped", exact=True).wait_for()
        enter(page, "wrist_yaw", "-30")
        page.get_by_role("alert").filter(has_text="resume").last.wait_for()
        assert joint(state(ros), "shoulder_roll") == pytest.approx(halted, abs=1.5)
        press(page, "Resume")
        state(ros, lambda now: not now.stopped)
        row(page, "wrist_yaw").locator("input").last.press("Escape")  # Even while typing.
        state(ros, lambda now: now.stopped)
        ros.call(Trigger, "resume")
        page.get_by_text("Stopped", exact=True).wait_for(state="hidden")

    def test_plan_choose_a_grasp_and_pick(self, ros, page):
        attempts = ros.record(GraspAttempt, "grasp_attempt")
        marks, before = ros.record(GraspMark, "grasp_mark"), height(ros, "d8")
        choose(page, "Body", "d8")
        press(page, "Plan", "tab")
        row(page, "Time [s]").locator("input").fill("60")
        press(page, "Plan")
        read(page, "Grasp 1 of 10 on d8")
        press(page, "Keep the best so far")
        read(page, "grasps on d8")
        press(page, "Next")
        shown = page.get_by_text("Grasp 2 of").inner_text()
        press(page, "Pick with grasp 2")
        read(page, "Lifted d8")
        assert height(ros, "d8") > before + 0.05
        ros.wait_until(lambda: attempts)
        assert attempts[0].grasp.epsilon == pytest.approx(float(shown.split()[-1]), abs=0.004)
        press(page, "Held")
        assert ros.wait_until(lambda: marks)[0].verdict == GraspMark.HELD

    def test_a_name_with_markup_shows_as_text(self, page):
        press(page, "World", "tab")
        row(page, "Name").locator("input").fill(MARKUP)
        press(page, "Add")
        read(page, f"Added {MARKUP}.")
        read(page, f"{MARKUP}: 20 ×")
        assert page.locator("img[src=x]").count() == 0
        assert page.title() != "hit"

    def test_stop_stays_in_view_when_the_box_is_folded_or_the_window_is_small(self, ros, page):
        stop = page.get_by_role("button", name="STOP")
        page.get_by_text("cytonGrasp", exact=True).click(force=True)
        page.get_by_text("Look at").wait_for(state="hidden")
        assert in_plain_view(stop)
        page.set_viewport_size({"width": 400, "height": 500})
        assert in_plain_view(stop)
        stop.click(force=True)
        state(ros, lambda now: now.stopped)
        ros.call(Trigger, "resume")

    def test_a_page_from_another_site_gets_no_socket_and_no_frame(self, page, address):
        class Other(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(f"<iframe src='{address}'></iframe>".encode())

        connect = """([url, protocol]) => new Promise((resolve) => {
            const socket = new WebSocket(url, protocol);
            socket.onopen = () => { socket.close(); resolve(true); };
            socket.onerror = () => resolve(false);
        })"""
        target = [address.replace("http", "ws"), f"viser-v{viser.__version__}"]
        assert page.evaluate(connect, target)
        with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Other) as site:
            threading.Thread(target=site.serve_forever, daemon=True).start()
            page.goto(f"http://127.0.0.1:{site.server_port}")
            assert not page.evaluate(connect, target)
            assert not page.frames[1].url.startswith(address)
            site.shutdown()


def speed(share):
    return [Parameter("speed", value=share).to_parameter_msg()]
