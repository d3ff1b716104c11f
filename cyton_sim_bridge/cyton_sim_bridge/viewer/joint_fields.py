"""Holds what is typed beside a joint's slider until Enter. Esc, or leaving the field, drops it.

viser sends a number at each key, so on the way to 35 an arm would first swing to 3. A script keeps
the keys from it, and sends the whole text through a hidden field. It cannot be handed back to
viser's own field, whose parser expects single keys and may keep the old digits under a new sign.
"""

import re
from collections.abc import Callable

from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.page import Event, Page

JOINT_FIELDS = """
<style>div:has(> div > div > div > div > input[value^="typed in"]) { display: none; }</style>
<script>
{
  const hidden = () => document.querySelector('input[value^="typed in"]');
  const fields = () => {
    const folder = hidden()?.closest(":has([role=slider])");
    return [...folder?.querySelectorAll(".mantine-NumberInput-input") ?? []];
  };
  // React notices only a value that is set past its own setter.
  const put = (field, words) =>
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, words);
  const on = (kind, handle) => window.addEventListener(
    kind, (event) => fields().includes(event.target) && handle(event), true
  );
  on("input", (event) => event.stopPropagation());
  on("change", (event) => event.stopPropagation());
  on("blur", ({target}) => put(target, target.defaultValue));
  on("keydown", ({key, target}) => {
    if (key == "Enter") {
      put(hidden(), ["typed in", fields().indexOf(target), Date.now(), target.value].join(" "));
      hidden().dispatchEvent(new Event("input", {bubbles: true}));
    }
    if (key == "Enter" || key == "Escape") put(target, target.defaultValue);
  });
}
</script>
"""

_TYPED = re.compile(r"typed in (\d{1,6}) \d+ (.*)")


def on_typed(page: Page, handler: Callable[[int, str], None]) -> None:
    """Add the field to the sliders' folder. The handler gets a slider's index, and the text."""

    def typed(event: Event) -> None:
        if match := _TYPED.fullmatch(event.value):
            handler(int(match[1]), match[2])

    page.gui.add_html(text.note("A typed value takes effect on Enter."))
    page.on_change(page.gui.add_text("Typed", "typed in"), typed)
