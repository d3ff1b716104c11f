"""The workbench in real headless Chromium."""

import contextlib
import shutil

import pytest

from support.processes import TIMEOUT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--no-proxy-server",
]
# Software rendering would otherwise take every core from the nodes.
_FEW_FRAMES = """
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), %d);
window.cancelAnimationFrame = (id) => clearTimeout(id);
"""


@contextlib.contextmanager
def chromium(width=900, height=760, frame_ms=250):
    """Yield a playwright page, which can reach this machine alone."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(1000 * TIMEOUT)
            page.add_init_script(_FEW_FRAMES % frame_ms)
            yield page
        finally:
            browser.close()


def press(page, name):
    """Click the button or tab with that text, without waiting for frames to pass."""
    target = page.get_by_text(name, exact=True).locator("visible=true").last
    target.wait_for()
    target.click(force=True)


def row(page, label):
    """The element that holds a control and its label."""
    found = page.locator("label").get_by_text(label, exact=True).locator("visible=true")
    return found.or_(page.locator("label:visible", has_text=label)).first.locator(
        "xpath=ancestor::div[.//input][1]"
    )
