"""`Body` to GraspIt! XML with Inventor geometry."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from cyton_grasp_planner.formats.export import Files
from cyton_grasp_planner.formats.graspit.body import GRAM, OUR_MATERIAL
from cyton_grasp_planner.formats.graspit.elements import MM
from cyton_grasp_planner.formats.graspit.inventor import write_inventor
from cyton_grasp_planner.formats.graspit.markup import add, document
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.inertia import joined
from cyton_grasp_planner.model.robot import Link

_STAND_INS = {"pad": "wood"}  # The nearest of GraspIt!'s, against glass, metal and plastic alike.


def graspit_body_files(body: Body, path: Path) -> Files:
    """A body file, and its geometry beside it."""
    root, geometry = Element("root"), path.with_suffix(".iv")
    ours = {OUR_MATERIAL: body.material} if body.material in _STAND_INS else {}
    add(root, "material", _STAND_INS.get(body.material, body.material), **ours)
    add(root, "mass", body.mass / GRAM)
    add(root, "cog", body.center_of_mass / MM)
    add(root, "inertia_matrix", body.unit_inertia / MM**2)
    if body.youngs:
        add(root, "youngs", body.youngs)
    add(root, "geometryFile", geometry.name, type="Inventor")
    return {geometry: write_inventor(body.shapes), path: document(root)}


def fused(links: Sequence[Link], material: str) -> Body:
    """Links in one frame as one body: their collision shapes, or if none, their visual ones.

    It has the first material that they name, or else `material`. With neither shapes nor mass, it
    weighs a gram, since GraspIt!'s dynamics needs some.
    """
    shapes = tuple(shape for link in links for shape in link.collisions)
    shapes = shapes or tuple(shape for link in links for shape in link.visuals)
    solid = [link for link in links if link.collisions] or links
    material = next((link.material for link in solid if link.material), material)
    youngs = next((link.youngs for link in solid if link.youngs), None)
    if not (parts := [link.inertial for link in links if link.inertial]):
        if shapes:
            return Body("", shapes, material, youngs=youngs)
        return Body("", (), material, GRAM, np.zeros(3), np.eye(3) * MM**2)
    whole = joined(parts)
    stand_in = None if shapes else np.eye(3) * MM**2
    unit_inertia = whole.inertia / whole.mass if whole.inertia.any() else stand_in
    return Body("", shapes, material, whole.mass, whole.center, unit_inertia, youngs)
