"""XML, with errors that name the line, and without entities, which can expand without bound."""

import re
from xml.etree import ElementTree

from cyton_grasp_planner.errors import InputError


def parse_xml(text: str) -> ElementTree.Element:
    """The root element; raises `InputError`."""
    if "<!ENTITY" in text:
        raise InputError("XML entities (<!ENTITY ...>) are not read; write their values in place")
    # The text is already decoded, and a declaration after a blank line or a comment is an error.
    text = re.sub(r"<\?xml\s[^>\n]*\?>", "", text.lstrip("\ufeff"), count=1)
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"not valid XML: {error}") from None
