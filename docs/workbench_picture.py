"""Make docs/workbench.png: run the demo, plan and pick from the page, and photograph it."""

import io
import sys
from pathlib import Path

from PIL import Image

from cyton_grasp_planner.cli.compile import compile_missing
from cyton_sim_bridge.demo.session import running_demo

DOCS = Path(__file__).resolve().parent
BODY, PATIENCE = "d20", 300.0  # [s]
FROM_BODY, AIM = (0.35, -0.03, 0.05), (0.0, -0.067, 0.013)  # [m] The camera, and its aim.
_FADED_IN = "[...document.querySelectorAll('canvas')].some((each) => each.style.opacity == '1')"


def main() -> None:
    """Drive the page through its socket first, since drawing in software is slow."""
    sys.path.insert(0, str(DOCS.parent / "test"))
    from support.browser import chromium, press
    from support.workbench import User

    compile_missing()
    with running_demo("", http_port=0) as demo, User(demo.address()) as user:
        user.read("At the target")
        user.set("Body", BODY)
        user.set("Time [s]", 8.0)
        user.press("Plan")
        user.control("Keep the best so far")
        user.control("Plan")  # It is back once the search has ended, with grasps or without.
        user.read("Found")
        user.press("Shake it")
        user.read("times in", PATIENCE)
        user.press("Pick with grasp 1")
        user.read("Lifted", PATIENCE)
        user.set("Show it", True)
        user.wait(lambda: user.drawn("wrench"))
        body = demo.true_pose(BODY)[:3, 3]
        camera, aim = (",".join(map(str, body + offset)) for offset in (FROM_BODY, AIM))
        query = f"initialCameraPosition={camera}&initialCameraLookAt={aim}&fixedDpr=1"
        with chromium(1280, 720, frame_ms=1000) as page:
            page.set_default_timeout(1000 * PATIENCE)
            page.goto(f"{demo.address()}/?{query}")
            press(page, "Plan", "tab")
            page.add_style_tag(content=".mantine-Notifications-root {display: none}")
            page.wait_for_function(_FADED_IN, polling=200)
            page.evaluate("window.still = true")
            picture = Image.open(io.BytesIO(page.screenshot()))
        user.read(f"At the target Holding {BODY}")
    picture.convert("RGB").save(DOCS / "workbench.png", optimize=True)


if __name__ == "__main__":
    main()
