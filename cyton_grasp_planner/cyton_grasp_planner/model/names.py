"""Names for things whose own are taken."""

from collections.abc import Callable
from itertools import count


def untaken_name(stem: str, is_taken: Callable[[str], bool]) -> str:
    """The first of `stem`, `stem_2`, `stem_3` and so on that is free."""
    options = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
    return next(option for option in options if not is_taken(option))
