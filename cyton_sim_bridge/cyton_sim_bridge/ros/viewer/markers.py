"""What the page draws, as markers for RViz."""

from collections.abc import Iterator, Mapping

from geometry_msgs.msg import Vector3
from rclpy.node import Node
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from cyton_grasp_planner.ros.geometry import pose_to_message
from cyton_hw_driver.ros.runtime import LATCHED
from cyton_sim_bridge.ros.mirror.markers import shape_marker
from cyton_sim_bridge.viewer.parts import Part

_IN_THE_SCENE = ("bodies", "robots")  # The mirror publishes these on `scene_markers`.
_TEXT_HEIGHT = 0.005  # [m]
_INK = ColorRGBA(r=0.5, g=0.5, b=0.5, a=1.0)


class MarkerOutlet:
    """The latched topic `workbench_markers`, with a namespace for each of the page's layers."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(MarkerArray, "workbench_markers", LATCHED)
        self._drawn: dict[str, tuple[tuple[Part, ...], list[Marker]]] = {}

    def watched(self) -> bool:
        """Whether anything subscribes."""
        return bool(self._publisher.get_subscription_count())

    def show(self, layers: Mapping[str, tuple[Part, ...]], frame: str) -> None:
        """Publish the whole picture, if it has changed and anything subscribes."""
        changed = {
            name: parts
            for name, parts in layers.items()
            if name not in _IN_THE_SCENE and parts is not self._drawn.get(name, (None,))[0]
        }
        if not (changed and frame and self.watched()):
            return
        header = Header(frame_id=frame)
        for name, parts in changed.items():
            self._drawn[name] = parts, list(_markers(parts))
            for index, marker in enumerate(self._drawn[name][1]):
                marker.header, marker.ns, marker.id = header, name, index
        markers = [marker for _, layer in self._drawn.values() for marker in layer]
        clear = Marker(header=header, action=Marker.DELETEALL)
        self._publisher.publish(MarkerArray(markers=[clear, *markers]))


def _markers(parts: tuple[Part, ...]) -> Iterator[Marker]:
    for part in parts:
        for shape in part.shapes:
            yield shape_marker(shape, part.world_from_part, part.color)
        if part.label:
            yield Marker(
                type=Marker.TEXT_VIEW_FACING,
                pose=pose_to_message(part.world_from_part),
                scale=Vector3(z=_TEXT_HEIGHT),
                color=_INK,
                text=part.label,
            )
