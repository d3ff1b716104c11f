"""Keeps viser's scene in step with named layers of parts, sending only what has changed."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import viser

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh
from cyton_grasp_planner.geometry.pose import from_quaternion, to_quaternion
from cyton_grasp_planner.model.shapes import Color, Cylinder, Shape, Sphere
from cyton_sim_bridge.viewer.parts import Part

_STILL = 2e-5  # [m or rad] A smaller change of pose is not sent.
_FACETED = 3000  # A mesh with more faces is taken for a curved surface, and shaded smooth.


def place(node: Any, pose: Floats) -> None:
    """Put a viser node at a pose."""
    node.position, node.wxyz = pose[:3, 3], np.roll(to_quaternion(pose), 1)


def pose_of(node: Any) -> Floats:
    """A viser node's pose; raises `InputError` if a client has sent one that is not finite."""
    return from_quaternion(node.position, np.roll(node.wxyz, -1))


class Canvas:
    """The 3D view.

    Attributes:
        layers: What is drawn now, by layer. A layer that has not changed stays the same object.
    """

    def __init__(self, scene: viser.SceneApi, on_click: Callable[[str], None]) -> None:
        """`on_click` gets the name of a body, on the server's event loop."""
        self._scene, self._on_click = scene, on_click
        self._nodes: dict[str, list[viser.FrameHandle]] = defaultdict(list)
        self.layers: dict[str, tuple[Part, ...]] = {}

    def draw(self, layer: str, parts: Sequence[Part]) -> None:
        """Replace a layer's parts. The layer's name is ours, never a user's."""
        nodes, before, now = self._nodes[layer], self.layers.get(layer, ()), []
        while len(nodes) > len(parts):
            nodes.pop().remove()
        for index, part in enumerate(parts):
            old = before[index] if index < len(before) else None
            if old is None or old.appearance != part.appearance:
                if old:
                    nodes[index].remove()
                nodes[index : index + 1] = [self._add(f"/{layer}/{index}", part)]
            elif np.abs(old.world_from_part - part.world_from_part).max() > _STILL:
                place(nodes[index], part.world_from_part)
            else:
                part = old
            now.append(part)
        if tuple(now) != before:
            self.layers = self.layers | {layer: tuple(now)}  # Another thread may be reading it.

    def _add(self, name: str, part: Part) -> viser.FrameHandle:
        frame = self._scene.add_frame(name, show_axes=False)
        place(frame, part.world_from_part)
        if part.label:
            self._scene.add_label(f"{name}/label", part.label, anchor="center-center")
        by_color = defaultdict(list)
        for shape in part.shapes:
            by_color[part.color or shape.color].append(_creased(shape))

        async def clicked(_event: object) -> None:
            self._on_click(part.body)

        for index, (color, meshes) in enumerate(by_color.items()):
            add = self._add_metal if part.metallic else self._add_matte
            node = add(f"{name}/{index}", Mesh.join(meshes), color)
            if part.body:
                node.on_click(clicked)
        return frame

    def _add_matte(self, name: str, mesh: Mesh, color: Color) -> Any:
        red, green, blue = (round(255 * value) for value in color[:3])
        solid = color[3] >= 1
        return self._scene.add_mesh_simple(
            name,
            mesh.vertices,
            mesh.faces,
            color=(red, green, blue),
            opacity=None if solid else color[3],
            side="double" if solid else "front",
            cast_shadow=solid,
            receive_shadow=False,
        )

    def _add_metal(self, name: str, mesh: Mesh, color: Color) -> Any:
        """Only glTF can tell viser of a metal."""
        import trimesh

        linear = [value**2.2 for value in color[:3]]
        material = trimesh.visual.material.PBRMaterial(
            baseColorFactor=[*linear, 1.0], metallicFactor=0.9, roughnessFactor=0.3
        )
        visual = trimesh.visual.TextureVisuals(material=material)
        model = trimesh.Trimesh(mesh.vertices, mesh.faces, visual=visual, process=False)
        data = trimesh.exchange.gltf.export_glb(model.scene(), include_normals=True)
        return self._scene.add_glb(name, data, receive_shadow=False)


def _creased(shape: Shape) -> Mesh:
    """Its mesh, with vertices shared only where the shading should be smooth."""
    mesh, geometry = shape.mesh, shape.geometry
    if isinstance(geometry, Sphere) or len(mesh.faces) > _FACETED:
        return mesh
    flat = np.ones(len(mesh.faces), dtype=bool)
    if isinstance(geometry, Cylinder):
        flat = np.abs(mesh.normals @ shape.owner_from_shape[:3, 2]) > 0.5
    corners = mesh.vertices[mesh.faces[flat]].reshape(-1, 3)
    own = len(mesh.vertices) + np.arange(len(corners)).reshape(-1, 3)
    return Mesh(np.vstack([mesh.vertices, corners]), np.vstack([mesh.faces[~flat], own]))
