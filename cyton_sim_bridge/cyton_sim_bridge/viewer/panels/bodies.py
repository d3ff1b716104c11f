"""Add, drag and remove bodies, load a mesh, and save the world."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath

import numpy as np
import viser

from cyton_grasp_planner.errors import InputError
from cyton_grasp_planner.formats.catalog import shipped
from cyton_grasp_planner.formats.load import load_body
from cyton_grasp_planner.formats.meshes import MESH_SUFFIXES, UNITS, parse_mesh
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.pose import from_position, from_rpy, to_rpy, transform_points
from cyton_grasp_planner.model.body import Body
from cyton_grasp_planner.model.materials import DEFAULT_MATERIAL, MATERIALS
from cyton_grasp_planner.model.shapes import Box, Color, Cylinder, Geometry, Shape, Sphere
from cyton_grasp_planner.model.world import PlacedBody, World
from cyton_sim_bridge.viewer import text
from cyton_sim_bridge.viewer.handle import Handle
from cyton_sim_bridge.viewer.page import Event, Page
from cyton_sim_bridge.viewer.parts import Part
from cyton_sim_bridge.viewer.placing import free_name, free_spot
from cyton_sim_bridge.viewer.saving import world_download

_SIZES = (0.001, 10.0)  # [m] Of a body's longest side. Beyond these, its unit is surely wrong.
_GHOST: Color = (0.15, 0.5, 1.0, 0.45)
_PAINTS: tuple[Color, ...] = (
    (0.1, 0.62, 0.66, 1.0),
    (0.9, 0.42, 0.5, 1.0),
    (0.55, 0.68, 0.2, 1.0),
    (0.45, 0.42, 0.85, 1.0),
)
_PRIMITIVES: dict[str, Callable[[float, float, float], Geometry]] = {
    "box": lambda x, y, z: Box((x, y, z)),
    "cylinder": lambda x, _y, z: Cylinder(x / 2, z),
    "sphere": lambda x, _y, _z: Sphere(x / 2),
}


class BodiesPanel:
    """A dragged body is a ghost until it is let go, so that it knocks nothing over on the way."""

    def __init__(self, page: Page) -> None:
        self._page, gui = page, page.gui
        self._handle = Handle(page, "body", self._drag)
        self._filled_from: Floats | None = None  # The pose last written into the fields.
        with gui.add_folder("Selected body"):
            self._facts = gui.add_html("")
            self._wanted = gui.add_checkbox("Body handle", False, hint="Drag the body by it")
            self._position = gui.add_vector3("Position [mm]", (0.0, 0.0, 0.0), step=0.1)
            self._angles = gui.add_vector3("Roll, pitch, yaw", (0.0, 0.0, 0.0), step=0.1)
            page.button("Move there", self._move_as_typed)
            page.button("Remove", self._remove, color="gray", icon=viser.Icon.TRASH)
        with gui.add_folder("New body"):
            self._name = gui.add_text("Name", "", hint="By default, that of its shape or file")
            self._material = gui.add_dropdown("Material", MATERIALS, initial_value=DEFAULT_MATERIAL)
            self._fixed = gui.add_checkbox("Fixed", False)
            self._shape = gui.add_dropdown("Shape", [*_PRIMITIVES, *shipped(MESH_SUFFIXES)])
            hint = "A sphere's or a cylinder's diameter is the first; a cylinder's length, the last"
            self._size = gui.add_vector3("Size [mm]", (20.0, 20.0, 20.0), step=1.0, hint=hint)
            page.button("Add", self._add_shape, icon=viser.Icon.PLUS)
            self._units = gui.add_dropdown("Mesh units", list(UNITS), initial_value="mm")
            upload = gui.add_upload_button(
                "Load a mesh", icon=viser.Icon.UPLOAD, mime_type=",".join(MESH_SUFFIXES)
            )
            page.on(upload.on_upload, self._add_mesh)
        page.on(gui.add_button("Save the world", icon=viser.Icon.DOWNLOAD).on_click, self._save)

    def refresh(self) -> None:
        """Draw the bodies, and follow the selected one."""
        page, placed = self._page, self._page.find(self._page.body)
        parts = [Part(b.body.shapes, b.world_from_body, body=b.name) for b in page.now.world.bodies]
        page.canvas.draw("bodies", parts)
        self._size.visible = self._shape.value in _PRIMITIVES
        self._handle.show(placed.world_from_body if placed and self._wanted.value else None)
        held_at = self._handle.held_at
        ghost = (
            [Part(placed.body.shapes, held_at, _GHOST)] if placed and held_at is not None else []
        )
        page.canvas.draw("dragged", ghost)
        if placed is None:
            self._facts.content = text.note("There is no body yet.")
            return
        body, pose = placed.body, placed.world_from_body
        sides = " × ".join(f"{1000 * side:.0f}" for side in np.ptp(body.mesh.bounds, axis=0))
        weight = "fixed" if placed.fixed else f"{1000 * body.mass:.1f} g"
        self._facts.content = text.note(f"{placed.name}: {sides} mm, {body.material}, {weight}")
        # What the user has typed stays until the body itself moves.
        if self._filled_from is None or np.abs(pose - self._filled_from).max() > 1e-4:
            self._filled_from = pose
            self._position.value = np.round(1000 * pose[:3, 3], 1) + 0.0
            self._angles.value = np.round(np.degrees(to_rpy(pose)), 1) + 0.0

    def _drag(self, pose: Floats, let_go: bool) -> None:
        if let_go:
            self._move(pose)

    def _move_as_typed(self) -> None:
        self._move(from_rpy(np.divide(self._position.value, 1000), np.radians(self._angles.value)))

    def _move(self, pose: Floats) -> None:
        page, name = self._page, self._page.selected().name
        page.say("")
        page.work("move body", lambda: page.backend.move_body(name, pose))

    def _remove(self) -> None:
        page, name = self._page, self._page.selected().name
        page.work(
            f"remove {name}",
            lambda: page.backend.remove_body(name),
            lambda _: page.say(f"Removed {name}."),
        )

    def _add_shape(self) -> None:
        kind, (x, y, z) = self._shape.value, (side / 1000 for side in self._size.value)
        if kind not in _PRIMITIVES:
            path = shipped(MESH_SUFFIXES)[kind]
            self._add(kind, lambda: load_body(path))
        elif all(_SIZES[0] <= side <= _SIZES[1] for side in (x, y, z)):
            self._add(kind, lambda: Body(kind, (Shape(_PRIMITIVES[kind](x, y, z)),)))
        else:
            raise InputError(f"each size must be from 1 to 10,000 mm, not {self._size.value}")

    def _add_mesh(self, event: Event) -> None:
        name, units = PurePath(event.value.name).name, self._units.value

        def read() -> Body:
            mesh = parse_mesh(event.value.content, name, units)[0]
            if not _SIZES[0] <= (size := np.ptp(mesh.bounds, axis=0).max()) <= _SIZES[1]:
                raise InputError(f"{name}: in {units} it is {size:.3g} m long; check Mesh units")
            return Body.from_mesh(mesh, name)

        self._add(PurePath(name).stem, read)

    def _add(self, default_name: str, make: Callable[[], Body]) -> None:
        page, world = self._page, self._page.now.world
        name = self._name.value.strip() or free_name(world, default_name)
        material, fixed, near = self._material.value, self._fixed.value, page.find(page.body)
        paint = _PAINTS[len(world.bodies) % len(_PAINTS)]

        def add() -> None:
            body = make()
            shapes = tuple(replace(shape, color=paint) for shape in body.shapes)
            body = replace(body, shapes=shapes, material=material)
            pose = from_position(free_spot(world, body, _spot(world, near)))
            page.backend.add_body(PlacedBody(name, body, pose, fixed))

        def added(_result: None) -> None:
            page.select(name)
            page.say(f"Added {name}.", "good")

        page.work(f"add {name}", add, added)

    def _save(self, event: Event) -> None:
        page, world = self._page, self._page.now.world
        if (arms := page.now.arms) and (posed := page.posed):
            names = [joint.name for joint in posed.robot.driven]
            joints = dict(zip(names, np.clip(arms.target, *posed.robot.limits), strict=True))
            robots = [replace(r, joints=joints) if r is posed else r for r in world.robots]
            world = replace(world, robots=tuple(robots))
        page.work(
            "save",
            lambda: event.client.send_file_download(*world_download(world), save_immediately=True),
        )


def _spot(world: World, near: PlacedBody | None) -> Floats:
    """Where a new body should go, roughly: by the selected one, or in front of the robots."""
    if near:
        return transform_points(near.world_from_body, near.body.mesh.bounds.mean(axis=0))
    return np.array([0.3 if world.robots else 0.0, 0.0, 0.0])
