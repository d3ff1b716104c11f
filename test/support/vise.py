"""A two-jaw hand and a cube whose hold has a closed form."""

import numpy as np

from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.grasping.grasp import Grasp
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Box, Shape

STIFFNESS = 2000.0  # N/m
WEIGHT = 0.1 * 9.81  # N

_JAW = """
  <link name="{name}"><collision><origin xyz="{sign}0.005 0 0"/>
    <geometry><box size="0.01 0.02 0.02"/></geometry></collision></link>
  <joint name="{name}" type="prismatic"><parent link="palm"/><child link="{name}"/>
    <axis xyz="{sign}1 0 0"/><limit lower="0" upper="0.04" effort="50" velocity="1"/>{mimic}</joint>
"""

VISE_URDF = (
    '<robot name="vise"><link name="palm"/>'
    + _JAW.format(name="left", sign="", mimic="")
    + _JAW.format(name="right", sign="-", mimic='<mimic joint="left"/>')
    + "</robot>"
)
"""Each jaw's face is its joint's value from the middle. One servo drives both."""


def block(*size):
    return Body("block", (Shape(Box(size or (0.04, 0.04, 0.04))),))


def pinch(force, position=(0.0, 0.0, 0.0), approach=0.0):
    """The vise on a block 4 cm wide, with each jaw pressing by `force` [N]."""
    pose = from_position(position)
    start = from_position(np.add(position, (0, 0, approach)))
    squeeze = {"left": 0.02 - 2 * force / STIFFNESS}
    return Grasp(pose, {"left": 0.02}, start, {"left": 0.03}, squeeze, (), 0.125)
