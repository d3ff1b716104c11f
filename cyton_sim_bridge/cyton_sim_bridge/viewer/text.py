"""HTML for the page. Every piece of text passes through here, and is escaped."""

from collections.abc import Iterable, Sequence
from html import escape
from typing import Literal

from cyton_grasp_planner.model.shapes import Color

Tone = Literal["plain", "good", "warn", "bad"]

_TONES = {"plain": "#5c6773", "good": "#2b8a3e", "warn": "#c76a00", "bad": "#d02f2f"}
_BLOCK = "margin:0 0.65rem 0.55rem;font-size:0.78rem;line-height:1.35;overflow-wrap:anywhere"
_LONGEST = 600  # Characters of one message. An error may list every name that it knows.


def note(text: str) -> str:
    """A quiet line of explanation."""
    return f'<div style="{_BLOCK};color:{_TONES["plain"]}">{escape(text)}</div>'


def banner(title: str, detail: str = "", tone: Tone = "plain") -> str:
    """A tinted box with a bold title. It is empty if both texts are."""
    if not (title or detail):
        return ""
    color = _TONES[tone]
    detail = detail if len(detail) <= _LONGEST else detail[:_LONGEST] + "…"
    style = f"{_BLOCK};padding:0.35rem 0.5rem;border-left:3px solid {color};background:{color}14"
    role = "alert" if tone == "bad" else "status"
    head = f'<div style="font-weight:600;color:{color}">{escape(title)}</div>' if title else ""
    return f'<div role="{role}" style="{style}">{head}{escape(detail)}</div>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]], marked: int = -1) -> str:
    """Columns of figures after one of names. The row with the index `marked` stands out."""

    def line(tag: str, cells: Sequence[str], style: str) -> str:
        sides = ["left", *["right"] * len(cells)]
        inner = "".join(
            f'<{tag} style="text-align:{side};padding:1px 4px;font-weight:inherit">'
            f"{escape(cell)}</{tag}>"
            for cell, side in zip(cells, sides, strict=False)
        )
        return f'<tr style="{style}">{inner}</tr>'

    head = line("th", header, f"color:{_TONES['plain']};border-bottom:1px solid #ced4da")
    body = "".join(
        line("td", row, "background:#228be622;font-weight:600" if index == marked else "")
        for index, row in enumerate(rows)
    )
    style = "width:100%;border-collapse:collapse;font-variant-numeric:tabular-nums"
    return f'<div style="{_BLOCK}"><table style="{style}">{head}{body}</table></div>'


def legend(entries: Iterable[tuple[Color, str]]) -> str:
    """Coloured dots, each with what it means."""
    items = "".join(
        f'<span style="white-space:nowrap"><span style="color:rgb({255 * r:.0f},{255 * g:.0f},'
        f'{255 * b:.0f})">●</span> {escape(meaning)}</span> &ensp;'
        for (r, g, b, _), meaning in entries
    )
    return f'<div style="{_BLOCK};color:{_TONES["plain"]}">{items}</div>' if items else ""


def figure(value: float, digits: int = 1) -> str:
    """A number, without the sign of one that rounds to zero."""
    return f"{round(float(value), digits) + 0.0:.{digits}f}"
