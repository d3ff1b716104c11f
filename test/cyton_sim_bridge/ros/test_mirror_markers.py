"""The scene as RViz is given it."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh
from visualization_msgs.msg import Marker

from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_position
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.shapes import Cylinder, Shape, Surface
from cyton_grasp_planner.model.world import PlacedBody
from cyton_sim_bridge.mirror.frames import Frames
from cyton_sim_bridge.mirror.scene import Scene
from cyton_sim_bridge.ros.mirror.markers import scene_markers
from support.mirror_rig import box_world


def test_shapes_keep_their_size_and_place_and_a_fine_mesh_is_coarsened():
    fine = trimesh.creation.icosphere(subdivisions=5, radius=0.1)
    shapes = (
        Shape(Cylinder(0.1, 0.5), from_position([0, 0, 1])),
        Shape(Surface(Mesh(fine.vertices, fine.faces))),
    )
    thing = PlacedBody("thing", Body("thing", shapes), from_position([2, 0, 0]))
    world = replace(box_world(), bodies=(thing,))
    clear, *_, cylinder, ball = scene_markers(Scene(world), Frames(world, ""), "tool").markers
    assert clear.action == Marker.DELETEALL
    assert (cylinder.scale.x, cylinder.scale.y, cylinder.scale.z) == (0.2, 0.2, 0.5)
    assert (cylinder.pose.position.x, cylinder.pose.position.z) == (2, 1)
    corners = np.array([(point.x, point.y, point.z) for point in ball.points]).reshape(-1, 3, 3)
    assert len(corners) <= 2000 < len(fine.faces)
    assert trimesh.triangles.area(corners).sum() == pytest.approx(fine.area, rel=0.05)
