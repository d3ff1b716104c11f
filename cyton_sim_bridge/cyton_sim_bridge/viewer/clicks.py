"""Clicks on a panel's pictures, which viser does not report.

A script types each one into a hidden text field, whose changes viser does report.
"""

import re
from collections.abc import Callable

from cyton_sim_bridge.viewer.page import Event, Page

PICTURE, MODEL = "Picture", "Model"
"""The labels of the images that can be clicked."""

PICTURE_CLICKS = f"""
<style>
div:has(> div > div > div > div > input[value^="click at"]) {{ display: none; }}
img[src^="blob:"] {{ cursor: crosshair; width: 100%; }}
</style>
<script>
document.addEventListener("click", (event) => {{
  const field = document.querySelector('input[value^="click at"]');
  if (!field || !event.target.matches('img[src^="blob:"]')) return;
  let titled = event.target;
  while (!titled.textContent) titled = titled.parentElement;
  if (!["{PICTURE}", "{MODEL}"].includes(titled.textContent)) return;
  const box = event.target.getBoundingClientRect();
  const x = (event.clientX + 0.5 - box.x) / box.width;
  const y = (event.clientY + 0.5 - box.y) / box.height;
  const words = ["click at", x.toFixed(5), y.toFixed(5), titled.textContent, Date.now()].join(" ");
  // React notices only a value that is set past its own setter.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, words);
  field.dispatchEvent(new Event("input", {{bubbles: true}}));
}});
</script>
"""

_CLICK = re.compile(r"click at (0\.\d{1,9}) (0\.\d{1,9}) (\w+) \d+")


def on_picture_click(page: Page, handler: Callable[[str, float, float], None]) -> None:
    """Add the field. The handler gets the label, and shares of the width and of the height."""

    def clicked(event: Event) -> None:
        if match := _CLICK.fullmatch(str(event.value)):
            handler(match[3], float(match[1]), float(match[2]))

    page.on_change(page.gui.add_text("Click", "click at"), clicked)
