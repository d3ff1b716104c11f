"""A scene as markers for RViz: its bodies, and every robot but the arm."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import IDENTITY
from cyton_grasp_planner.model.shapes import Box, Color, Cylinder, Shape, Sphere, Surface
from cyton_grasp_planner.ros.geometry import pose_to_message
from cyton_sim_bridge.mirror.frames import Frames
from cyton_sim_bridge.mirror.scene import Scene

_MOST_FACES = 2000  # Every corner is a Python object, so a finer mesh would stall the node.


def scene_markers(scene: Scene, frames: Frames, tool: str) -> MarkerArray:
    """Markers that replace all earlier ones. A held body is locked to the `tool` link's frame."""
    markers = [Marker(header=Header(frame_id=frames.world), action=Marker.DELETEALL)]
    for name, frame, frame_from_owner, shapes in _parts(scene, frames, tool):
        for index, shape in enumerate(shapes):
            marker = shape_marker(shape, frame_from_owner)
            marker.header.frame_id, marker.ns, marker.id = frame, name, index
            marker.frame_locked = True
            markers.append(marker)
    return MarkerArray(markers=markers)


def _parts(
    scene: Scene, frames: Frames, tool: str
) -> Iterator[tuple[str, str, Floats, tuple[Shape, ...]]]:
    world, held = scene.world, scene.held
    for placed in world.robots:
        for link in placed.robot.links if placed is not world.arm else ():
            frame = frames.name(placed.name, link.name)
            yield f"{placed.name}/{link.name}", frame, IDENTITY, link.visuals or link.collisions
    for body in world.bodies:
        frame, pose = frames.world, body.world_from_body
        if held and held.body == body.name:
            frame, pose = frames.name(world.arm.name, tool), held.tool_from_body
        yield body.name, frame, pose, body.body.shapes


def shape_marker(shape: Shape, frame_from_owner: Floats, color: Color | None = None) -> Marker:
    """A marker that lacks only its header and its name. `color` overrides the shape's."""
    marker = Marker(pose=pose_to_message(frame_from_owner @ shape.owner_from_shape))
    marker.color = ColorRGBA(**dict(zip("rgba", map(float, color or shape.color), strict=True)))
    match shape.geometry:
        case Box(size):
            marker.type, scale = Marker.CUBE, size
        case Sphere(radius):
            marker.type, scale = Marker.SPHERE, (2 * radius, 2 * radius, 2 * radius)
        case Cylinder(radius, length):
            marker.type, scale = Marker.CYLINDER, (2 * radius, 2 * radius, length)
        case Surface(mesh):
            marker.type, marker.points, scale = Marker.TRIANGLE_LIST, _corners(mesh), (1, 1, 1)
    marker.scale = Vector3(**dict(zip("xyz", map(float, scale), strict=True)))
    return marker


@lru_cache(maxsize=256)
def _corners(mesh: Mesh) -> list[Point]:
    """Each triangle's corners. A mesh that is too fine has nearby vertices merged first."""
    cells = 64
    while len(mesh.faces) > _MOST_FACES:
        mesh, cells = _coarser(mesh, cells), cells * 3 // 4
    points = [Point(x=x, y=y, z=z) for x, y, z in mesh.vertices.tolist()]
    return [points[index] for index in mesh.faces.ravel().tolist()]


def _coarser(mesh: Mesh, cells: int) -> Mesh:
    """The mesh with its vertices merged on a grid of that many cells along its longest side."""
    pitch = np.ptp(mesh.bounds, axis=0).max() / cells
    keys = ((mesh.vertices - mesh.bounds[0]) // pitch) @ (cells + 1.0) ** np.arange(3)
    _, kept, merged = np.unique(keys, return_index=True, return_inverse=True)
    faces = merged[mesh.faces]
    faces = faces[(faces != faces[:, [1, 2, 0]]).all(axis=1)]
    return Mesh(mesh.vertices[kept], np.unique(faces, axis=0))
