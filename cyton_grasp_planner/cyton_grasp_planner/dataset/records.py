"""An attempt's record, and the verdict that its evidence adds up to."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from cyton_grasp_planner.dataset.marks import Mark

if TYPE_CHECKING:
    from cyton_grasp_planner.dataset.attempt import Attempt

Record = dict[str, Any]

_NO_EVIDENCE = "nothing saw the body: no physics, no tracked pose and no mark"
_MEASURES = ("lift", "slip", "slip_turn", "hold_seconds", "trace")


def attempt_id(name: int, namespace: str) -> str:
    """What names an attempt in a marks file: when it began, after its arm's namespace if any."""
    return f"{namespace}{'@' * bool(namespace)}{name // 10**9}.{name % 10**9:09d}"


def identify(attempt: "Attempt", namespace: str) -> Record:
    """The part of a record that says what was tried."""
    began = datetime.fromtimestamp(attempt.recorded // 10**9, UTC)
    return {
        "id": attempt_id(attempt.name, namespace),
        "time": began.isoformat(),
        "namespace": namespace,
        "body": attempt.body,
        "seconds": attempt.ended - attempt.started,
        "status": attempt.status,
        "message": attempt.message,
        "refused": attempt.refused,
        "seed": attempt.seed,
        "friction": attempt.friction,
        "asked_lift": attempt.lift,
    }


def decide(record: Record, mark: Mark | None) -> Record:
    """A measured record with its verdict: the operator's, a tracker's, or else the simulator's."""
    evidence = {name: dict(each) for name, each in record["evidence"].items()}
    seen: Record = next((each for each in evidence.values() if each["held"] is not None), {})
    measures = {key: seen.get(key) for key in _MEASURES}
    for each in evidence.values():
        del each["trace"]
    if mark and mark.held is not None:
        reason = mark.note or f"marked as {'held' if mark.held else 'dropped'}"
        evidence = {"operator": {"held": mark.held, "reason": reason}, **evidence}
    source = next((name for name, each in evidence.items() if each["held"] is not None), None)
    if source:
        held, reasons = evidence[source]["held"], [evidence[source]["reason"]]
        reasons += [
            f"but by {name} {each['reason']}"
            for name, each in evidence.items()
            if each["held"] not in (None, held)
        ]
    else:
        held, reasons = None, [each["reason"] for each in evidence.values()] or [_NO_EVIDENCE]
        reasons *= not record["refused"]
    if not held:
        reasons = [*_causes(record), *reasons]
    verdict = {"held": held, "source": source, "reason": "; ".join(reasons)}
    return record | verdict | measures | {"evidence": evidence}


def _causes(record: Record) -> Iterable[str]:
    if record["status"] not in ("ok", "seen"):
        yield f"{record['status']}: {record['message'].rstrip('.')}"
    elif record["epsilon"] == 0:
        yield "no force closure" if record["contacts"] else "the fingers closed on nothing"
