"""The mirror's rate with the workbench open in real Chromium, while the arm moves."""

import shutil

import numpy as np

from cyton_grasp_planner.bench.figure import Figure
from cyton_grasp_planner.cli.compile import compile_missing
from cyton_grasp_planner.errors import InputError
from cyton_sim_bridge.demo.session import running_demo
from cyton_sim_bridge.ros.latency_client import LatencyClient

_SWINGS, _SWING_TIME = 4, 2.5  # [s] A swing takes about that long.
_LOADING = 120_000  # [ms]
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def run() -> list[Figure]:
    """Count `mirror/state` with no page open, and then with one that is drawn in software."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        raise InputError("this benchmark needs playwright: pip install playwright") from None
    if not (browser := shutil.which("chromium") or shutil.which("chromium-browser")):
        raise InputError("this benchmark needs chromium on the PATH")
    compile_missing()
    with running_demo("", http_port=0) as demo, LatencyClient() as client:
        client.check, address = demo.check, demo.address()
        client.wait_for_target()
        closed = _rate(client)
        with sync_playwright() as playwright:
            chromium = playwright.chromium.launch(executable_path=browser, args=CHROMIUM_FLAGS)
            page = chromium.new_page(viewport={"width": 900, "height": 600})
            page.goto(address, timeout=_LOADING)
            page.get_by_text("wrist_yaw").first.wait_for(timeout=_LOADING)
            opened = _rate(client)
            chromium.close()
    name = "mirror/state with a page open, to the nearest Hz"
    return [Figure(name, round(opened), "Hz", peer="no page", peer_value=round(closed), target=100)]


def _rate(client: LatencyClient) -> float:
    rates = []
    for swing in range(_SWINGS):
        client.command("wrist_roll", 1.2 if swing % 2 else -1.2)
        rates.append(client.rate(_SWING_TIME))
    return float(np.mean(rates))
