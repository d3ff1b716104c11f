"""Writing GraspIt!'s XML elements."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import to_quaternion


def digits(values: ArrayLike) -> str:
    """Numbers to 12 figures. They have no exponent, whose `+` would begin a joint's offset."""
    return " ".join(
        np.format_float_positional(round(float(v), 12) + 0.0, 12, fractional=False, trim="-")
        for v in np.ravel(values)
    )


def add(parent: Element, tag: str, value: ArrayLike | str, **attributes: str) -> Element:
    """Add a child that holds text or numbers."""
    element = SubElement(parent, tag, attributes)
    element.text = value if isinstance(value, str) else digits(value)
    return element


def wxyz(pose: Floats) -> Floats:
    """A pose's quaternion, scalar first."""
    return np.roll(to_quaternion(pose), 1)


def add_transform(parent: Element, pose: Floats) -> None:
    """Add a <transform> for a pose in metres."""
    text = f"({digits(wxyz(pose))})[{digits(pose[:3, 3] / MM)}]"
    add(SubElement(parent, "transform"), "fullTransform", text)


def document(root: Element) -> str:
    """The text of a file."""
    ElementTree.indent(root, "    ")
    return f'<?xml version="1.0" ?>\n{ElementTree.tostring(root, encoding="unicode")}\n'
