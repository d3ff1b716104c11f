"""The workbench in real headless Chromium."""

import contextlib
import re
import shutil

import pytest

from cyton_sim_bridge.bench.workbench import CHROMIUM_FLAGS
from support.processes import TIMEOUT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on the PATH")

# Software rendering would otherwise take every core from the nodes.
_FEW_FRAMES = """
window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), %d);
window.cancelAnimationFrame = (id) => clearTimeout(id);
"""
# Painted frames must also wait for the last one, or they pile up faster than they are drawn.
_PACED_FRAMES = """
const request = window.requestAnimationFrame.bind(window);
window.requestAnimationFrame = (draw) => setTimeout(() => window.still || request(draw), %d);
window.cancelAnimationFrame = (id) => clearTimeout(id);
"""
_NO_TRIANGLES = """
for (const name of ["Arrays", "Elements", "ArraysInstanced", "ElementsInstanced"]) {
    WebGL2RenderingContext.prototype["draw" + name] = () => {};
}
WebGL2RenderingContext.prototype.clear = () => {};
"""
# The page takes an error down before a test has given up waiting.
_KEEP_ERRORS = """
window.errorsShown = new Set();
new MutationObserver(() => {
    for (const each of document.querySelectorAll("[role=alert]")) errorsShown.add(each.innerText);
}).observe(document, {childList: true, subtree: true});
"""


@contextlib.contextmanager
def chromium(width=900, height=760, frame_ms=250, paint=True):
    """Yield a playwright page, which can reach this machine alone.

    Without `paint` the 3D view is built but stays blank, which takes far less CPU.
    """
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=CHROMIUM_FLAGS)
        try:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.set_default_timeout(1000 * TIMEOUT)
            page.add_init_script((_PACED_FRAMES if paint else _FEW_FRAMES) % frame_ms)
            page.add_init_script(_KEEP_ERRORS)
            if not paint:
                page.add_init_script(_NO_TRIANGLES)
            yield page
        finally:
            browser.close()


def read(page, text):
    """Wait for the text to show."""
    from playwright.sync_api import TimeoutError as Late

    try:
        page.get_by_text(text).wait_for()
    except Late:
        errors, shown = page.evaluate("[[...errorsShown], document.body.innerText]")
        pytest.fail(f"waited for {text!r}; the errors were {errors}; the page says: {shown!r}")


def press(page, name, role="button"):
    """By the keyboard: a click must wait many frames for its target to be still, or may miss."""
    page.get_by_role(role, name=name, exact=True, disabled=False).press("Enter")


def row(page, label):
    """The element that holds a control and its label."""
    named = page.locator("label").filter(has_text=re.compile(f"^{re.escape(label)}$"))
    return named.locator("xpath=ancestor::div[.//input][1]")


def enter(page, joint, typed):
    field = row(page, joint).locator("input").last
    field.fill(typed)
    field.press("Enter")


def choose(page, label, option):
    row(page, label).locator("input").first.press("ArrowDown")
    page.get_by_role("option", name=option, exact=True).dispatch_event("click")


def in_plain_view(locator):
    """Whether a click on its middle would reach it."""
    return locator.evaluate(
        """(element) => {
            const box = element.getBoundingClientRect();
            const x = box.x + box.width / 2, y = box.y + box.height / 2;
            return element.contains(document.elementFromPoint(x, y));
        }"""
    )
