"""Any message, to and from plain data."""

import math
from array import array
from importlib import import_module
from typing import Any

import numpy as np
from rosidl_parser import definition  # type: ignore[import-untyped]

from cyton_grasp_planner.errors import InputError, UnknownNameError

_FLOATS = {"float": float(np.finfo(np.float32).max), "double": math.inf}


def interface(name: str, folder: str) -> Any:
    """The class for a name such as `std_srvs/srv/Trigger`; `folder` is for `std_srvs/Trigger`."""
    package, *middle, short = name.split("/") if "/" in name else ("", name)
    try:
        if package and middle in ([], [folder]):
            return getattr(import_module(f"{package}.{folder}"), short)
    except (ImportError, AttributeError):
        pass
    raise InputError(f"{name!r} is not a {folder} type that is installed here")


def to_plain(value: Any) -> Any:
    """A message as dictionaries, lists, numbers and text."""
    if hasattr(value, "get_fields_and_field_types"):
        return {name: to_plain(getattr(value, name)) for name in value.get_fields_and_field_types()}
    if isinstance(value, array | np.ndarray):
        return value.tolist()
    if isinstance(value, list):
        return [to_plain(item) for item in value]
    return value[0] if isinstance(value, bytes) else value


def from_plain(kind: Any, values: Any, where: str) -> Any:
    """A message of that class; raises `InputError`, naming the field."""
    message = kind()
    slots = dict(zip(kind.get_fields_and_field_types(), kind.SLOT_TYPES, strict=True))
    if not isinstance(values, dict):
        raise InputError(f"{where} must be {{field: value, ...}}, of {', '.join(slots) or 'none'}")
    for name, value in values.items():
        if name not in slots:
            raise UnknownNameError("field", str(name), slots, where)
        setattr(message, name, _value(slots[name], value, f"{where}.{name}"))
    return message


def _value(slot: Any, value: Any, where: str) -> Any:
    if isinstance(slot, definition.NamespacedType):
        return from_plain(
            getattr(import_module(".".join(slot.namespaces)), slot.name), value, where
        )
    if isinstance(slot, definition.AbstractNestedType):
        return _items(slot, value, where)
    if isinstance(slot, definition.AbstractGenericString):
        if not isinstance(value, str):
            raise InputError(f"{where} must be text, not {value!r:.40}; put it in quotes")
        if len(value) > getattr(slot, "maximum_size", math.inf):
            raise InputError(f"{where} takes at most {slot.maximum_size} characters")
        return value
    if slot.typename == "boolean":
        if not isinstance(value, bool):
            raise InputError(f"{where} must be true or false, not {value!r:.40}")
        return value
    return _number(slot.typename, value, where)


def _items(slot: Any, values: Any, where: str) -> Any:
    if isinstance(values, bytes) and getattr(slot.value_type, "typename", "") == "uint8":
        if isinstance(slot, definition.UnboundedSequence):
            return array("B", values)
    elif not isinstance(values, list):
        raise InputError(f"{where} must be a list, not {values!r:.40}")
    if len(values) != getattr(slot, "size", len(values)):
        raise InputError(f"{where} takes {slot.size} items, not {len(values)}")
    if len(values) > getattr(slot, "maximum_size", math.inf):
        raise InputError(f"{where} takes at most {slot.maximum_size} items, not {len(values)}")
    return [_value(slot.value_type, item, f"{where}[{i}]") for i, item in enumerate(values)]


def _number(typename: str, value: Any, where: str) -> Any:
    if typename in _FLOATS:
        try:
            number = float(str(value))  # YAML leaves 1e-3 as text.
        except ValueError:
            raise InputError(f"{where} must be a number, not {value!r:.40}") from None
        if _FLOATS[typename] < abs(number) < math.inf:
            raise InputError(f"{where} is {number:g}, too large for its type")
        return number
    limits = np.iinfo("uint8" if typename in ("octet", "char") else typename)
    if type(value) is not int or not limits.min <= value <= limits.max:
        raise InputError(
            f"{where} must be a whole number from {limits.min} to {limits.max}, not {value!r:.40}"
        )
    return bytes([value]) if typename == "octet" else value
