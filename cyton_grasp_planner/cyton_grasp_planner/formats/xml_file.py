"""XML, with errors that name the line, and without entities, which can expand without bound."""

import re
from xml.etree import ElementTree

from cyton_grasp_planner.errors import InputError


def plain_xml(text: str) -> str:
    """The text without its declaration; raises `InputError` if it declares entities."""
    if "<!ENTITY" in text:
        raise InputError("XML entities (<!ENTITY ...>) are not read; write their values in place")
    # The text is already decoded, and a declaration after a blank line or a comment is an error.
    return re.sub(r"<\?xml\s[^>\n]*\?>", "", text.lstrip("\ufeff"), count=1)


def parse_xml(text: str) -> ElementTree.Element:
    """The root element; raises `InputError`."""
    text = plain_xml(text)
    try:
        return ElementTree.fromstring(text)
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"not valid XML: {error}") from None
