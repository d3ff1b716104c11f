"""A point where a hand touches an object."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Contact:
    """A contact, in the object's frame.

    Attributes:
        position: [m].
        normal: A unit vector into the object.
        friction: The Coulomb coefficient.
        torsion: [m] Makes the contact soft:
            (tangent force / friction)^2 + (twist / torsion)^2 <= (normal force)^2.
        link: The hand's link, if known.
    """

    position: tuple[float, float, float]
    normal: tuple[float, float, float]
    friction: float
    torsion: float = 0.0
    link: str = ""
