"""Static collision by FCL, which shares no code with our kernels: the last check of a result."""

from threading import Lock

import fcl
import numpy as np

from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.mesh import Mesh


class ReferenceMesh:
    """A mesh's triangles in FCL."""

    def __init__(self, mesh: Mesh) -> None:
        self._model = fcl.BVHModel()
        self._model.beginModel(len(mesh.vertices), len(mesh.faces))
        self._model.addSubModel(np.array(mesh.vertices), np.array(mesh.faces))
        self._model.endModel()
        # Making one of these visits every vertex, so the moving one is kept and shared.
        self._still, self._moved = (
            fcl.CollisionObject(self._model),
            fcl.CollisionObject(self._model),
        )
        self._moving = Lock()

    def crosses(self, other: "ReferenceMesh", self_from_other: Floats) -> bool:
        """Whether any triangle of one meets any of the other."""
        pose = fcl.Transform(self_from_other[:3, :3], self_from_other[:3, 3])
        with other._moving:
            other._moved.setTransform(pose)
            return bool(fcl.collide(self._still, other._moved))
