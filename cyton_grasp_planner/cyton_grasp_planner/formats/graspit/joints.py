"""A GraspIt! robot's <joint> and <dof> elements, as joints that follow driven ones."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

from cyton_grasp_planner.formats.graspit.elements import MM, Element
from cyton_grasp_planner.geometry.arrays import Floats
from cyton_grasp_planner.geometry.lines import dh_matrix
from cyton_grasp_planner.model.robot import Gains, Joint, Mimic
from cyton_grasp_planner.model.traits import SNAP, Dof, DofKind

DOF_KINDS: dict[str, DofKind] = {"r": "rigid", "b": "breakaway", "c": "compliant"}

VALUE_UNITS = {"revolute": 1.0, "prismatic": MM}
"""From GraspIt!'s joint values to ours."""
WRITTEN_UNITS = {"revolute": math.pi / 180, "prismatic": MM}
"""From the offsets and limits in a robot file to ours."""
EFFORT_UNITS = {"revolute": 1e-9, "prismatic": 1e-6}
"""From grams, millimetres and seconds to N m and N."""

AS_WRITTEN = (0, 2, 4, 6)
"""The numbers of the compliant joints whose ratios do not come from their springs."""

OUR_KIND = "cyton_grasp"
"""The attribute of <dof> that says whether its value is an angle or a length."""

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_FORMULA = re.compile(
    rf"d([0-9]{{1,4}})(?:\*([-+]?{_NUMBER}))?(-{_NUMBER})?(?:\+([-+]?{_NUMBER}))?"
)
_JOINT_TAGS = """theta d a alpha minValue maxValue springStiffness restValue viscousFriction
CoulombFriction"""
_DOF_TAGS = "defaultVelocity defaultValue maxEffort Kp Kd draggerScale breakAwayTorque"


@dataclass(frozen=True, eq=False)
class Row:
    """One <joint>.

    Attributes:
        element: As it was read.
        joint: Along Z, with its limits and friction, but not yet in a tree.
        dof: The number of the DOF that moves it.
        ratio: Its value for a DOF value of 1, in GraspIt!'s units.
        child_from_next: Its Denavit-Hartenberg matrix at a value of 0.
        theta: [rad] That of the matrix.
    """

    element: Element
    joint: Joint
    dof: int
    ratio: float
    child_from_next: Floats
    theta: float


def read_row(element: Element, name: str, dofs: int) -> Row:
    """Read a <joint> of a robot that has so many DOFs; raises `InputError`."""
    element.expect(_JOINT_TAGS)
    turning = element.choice("type", ("Revolute", "Prismatic")) == "Revolute"
    kind: Literal["revolute", "prismatic"] = "revolute" if turning else "prismatic"
    dof, ratio, offset = _formula(element.one("theta" if turning else "d"), dofs)
    unit, effort = WRITTEN_UNITS[kind], EFFORT_UNITS[kind]
    theta = offset * unit if turning else _angle(element, "theta")
    d = element.number("d") * MM if turning else offset * unit
    a, alpha = element.number("a") * MM, _angle(element, "alpha")
    lower, upper = sorted(element.number(tag) * unit for tag in ("minValue", "maxValue"))
    joint = Joint(name, kind, "", "", axis=(0.0, 0.0, 1.0), lower=lower, upper=upper)
    damping = abs(element.number("viscousFriction", 0.0)) * effort / VALUE_UNITS[kind]
    friction = abs(element.number("CoulombFriction", 0.0)) * effort
    matrix = dh_matrix(theta, d, a, alpha)
    joint = replace(joint, damping=damping, friction=friction)
    return Row(element, joint, dof, ratio, matrix, theta)


def _angle(joint: Element, tag: str) -> float:
    if 0 < abs(angle := math.radians(joint.number(tag))) < SNAP:
        joint.one(tag).place.warn(f"like GraspIt!, we take a <{tag}> under {SNAP} rad as 0")
        return 0.0
    return angle


def _formula(element: Element, dofs: int) -> tuple[int, float, float]:
    text = "".join(element.text.split())
    if len(text) > 200 or not (match := _FORMULA.fullmatch(text)):
        raise element.place.error(
            f"<{element.tag}> moves, so it must read like d0, d1*0.5 or d2*-1+90, not {text[:80]!r}"
        )
    if (dof := int(match[1])) >= dofs:
        raise element.place.error(f"it follows d{dof}, but the robot has {dofs} <dof> element(s)")
    if match[3]:
        element.place.warn(
            f"like GraspIt!, we ignore the {match[3]} in {text!r}; an offset is written +{match[3]}"
        )
    ratio, offset = element.numbers(2, f"{match[2] or 1} {match[4] or 0}").tolist()
    return dof, ratio, offset


def couple(element: Element, rows: dict[int, Row], spare_name: str) -> tuple[Dof, list[Joint]]:
    """A <dof>, and its joints with the driven one first; raises `InputError`.

    Args:
        element: The <dof>.
        rows: Its joints, by their numbers.
        spare_name: If no joint has the DOF's own value, one of this name is added, which does.
    """
    element.expect(_DOF_TAGS)
    dof_kind = DOF_KINDS[element.choice("type", DOF_KINDS)]
    ratios = _compliant(rows) if dof_kind == "compliant" else [row.ratio for row in rows.values()]
    joints = [row.joint for row in rows.values()]
    if not joints:
        element.place.warn("no joint follows this DOF")
    kinds = [joint.kind for joint, ratio in zip(joints, ratios, strict=True) if ratio == 1]
    usual = [*kinds, *(joint.kind for joint in joints), "revolute"][0]
    turning = element.choice(OUR_KIND, VALUE_UNITS, usual) == "revolute"
    kind: Literal["revolute", "prismatic"] = "revolute" if turning else "prismatic"
    if (
        (rest := math.radians(element.number("defaultValue", 0.0)))
        and not turning
        and OUR_KIND not in element.attributes
    ):
        element.place.warn(f"like GraspIt!, we read <defaultValue> as degrees: {rest:.4g} mm")
    unit, effort = VALUE_UNITS[kind], EFFORT_UNITS[kind]
    gains = {j: r * (VALUE_UNITS[j.kind] / unit) for j, r in zip(joints, ratios, strict=True)}
    ranges = [sorted((j.lower / gain, j.upper / gain)) for j, gain in gains.items() if gain]
    lower = max((low for low, _ in ranges), default=0.0) + 0.0
    upper = min((high for _, high in ranges), default=0.0) + 0.0
    if math.isclose(lower, upper, rel_tol=1e-9):  # A locked DOF, whose limits were rounded.
        upper = lower
    if not -1e30 < lower <= upper < 1e30:
        raise element.place.error("no value of this DOF keeps all its joints within their limits")
    own = (joint for joint, gain in gains.items() if gain == 1 and joint.kind == kind)
    leader = next(own, Joint(spare_name, kind, "", "", axis=(0.0, 0.0, 1.0)))
    kp, kd = (abs(element.number(tag, 0.0)) * effort / unit for tag in ("Kp", "Kd"))
    driven = replace(
        leader,
        lower=lower,
        upper=upper,
        effort=abs(element.number("maxEffort", 0.0)) * effort or math.inf,
        gains=Gains(kp, kd) if kp else None,
        rest=min(max(rest * unit, lower), upper),
    )
    springs = {
        row.joint.name: (stiffness, row.element.number("restValue", 0.0))
        for row in rows.values()
        if (stiffness := row.element.number("springStiffness", 0.0))
    }
    dof = Dof(
        driven.name,
        dof_kind,
        element.number("defaultVelocity", 0.0) * unit,
        {joint.name: gain for joint, gain in gains.items()},
        element.number("breakAwayTorque", 0.0),
        springs,
    )
    others = [replace(j, mimic=Mimic(driven.name, g)) for j, g in gains.items() if j is not leader]
    return dof, [driven, *others]


def _compliant(rows: dict[int, Row]) -> list[float]:
    ratios = []
    for number, row in rows.items():
        first, ratio = next(iter(rows.values())), row.ratio
        k1, k = (each.element.number("springStiffness", 0.0) for each in (first, row))
        if number not in AS_WRITTEN:
            if k1 > 0 and k > 0 and first.ratio + ratio:
                ratio *= k1 / k * first.ratio / (first.ratio + ratio)
            else:
                row.element.place.warn("its springs give it no ratio, so the written one is kept")
        if not math.isclose(ratio, row.ratio, rel_tol=1e-6):
            row.element.place.warn(
                f"like GraspIt!, we take this compliant joint's ratio from its springs: "
                f"{ratio:.4g}, not {row.ratio:g}"
            )
        ratios.append(ratio)
    return ratios
