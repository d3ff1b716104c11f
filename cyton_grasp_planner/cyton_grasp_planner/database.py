"""Reads a grasp database, and transfers its grasps to new objects. It needs the `db` extra."""

from cyton_grasp_planner import extras as _extras

try:
    from cyton_grasp_planner.dataset.database.query import Filter, select
    from cyton_grasp_planner.dataset.database.store import Database
    from cyton_grasp_planner.dataset.learning.transfer import Memory
except ModuleNotFoundError as error:
    error.add_note(_extras.advice("db", "A grasp database"))
    raise

__all__ = ["Database", "Filter", "Memory", "select"]
