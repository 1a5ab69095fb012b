"""A result for a person at a terminal."""

from typing import TextIO

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lightforensics.core.light import WEIGHTS
from lightforensics.core.result import Result
from lightforensics.output.text import wording

_STYLES = {"inconsistent": "bold red", "consistent": "bold green", "not_assessable": "bold yellow", "error": "bold red"}
_MAX_MATRIX = 10  # faces: a wider matrix wraps, and the record has every pair
_SHOWN_WEIGHTS = 3


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # rich would exit 1, which here means "flagged"


def console_for(stream: TextIO) -> Console:
    """Brackets and colons in a file name are just text."""
    return _Console(file=stream, markup=False, emoji=False, highlight=False)


def plain_table(*headings: str) -> Table:
    return Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)


def describe(console: Console, result: Result, *, brief: bool) -> None:
    def indented(part: Text | Table | str, above: int = 0) -> None:
        console.print(Padding(part, (above, 0, 0, 2), expand=False))

    console.print(Text(wording.visible(result.path or ""), "bold"), soft_wrap=True)
    verdict = (result.verdict.replace("_", " ").upper(), _STYLES[result.verdict])
    console.print(Text.assemble("  ", verdict, ": ", wording.visible(wording.headline(result))), soft_wrap=True)
    if brief and not result.flagged:
        return
    if result.assessed:
        indented(wording.conclusion(result))
        indented(_faces(result), 1)
        if sum(face.assessed for face in result.faces) <= _MAX_MATRIX:
            indented("Distance between lights (about 1 is usual within a photo):", 1)
            indented(_matrix(result))
    notes = [f"Face {face.id} not examined: {face.reason}." for face in result.faces if face.reason] + wording.choices(
        result
    )
    if result.assessed:
        rate = 100 * result.terms.settings.false_alarm_rate
        notes.append(
            f"A ratio above {wording.times(result.terms.threshold)} for a splice is flagged, "
            f"as up to {rate:g}% of authentic photos are."
        )
        notes.append(wording.INCONSISTENT_CAVEAT if result.flagged else wording.CONSISTENT_CAVEAT)
    for index, note in enumerate(notes):
        indented(note, index == 0)
    if brief:
        console.print()


def _faces(result: Result) -> Table:
    weights = result.terms.method == WEIGHTS
    table = plain_table(
        "Face", "Box x,y,w,h", "Lit from", "First eigenface weights" if weights else "Light's colour", ""
    )
    for face in (face for face in result.faces if face.assessed):
        first = " ".join(f"{weight:+.1f}" for weight in (face.light.weights or [])[:_SHOWN_WEIGHTS])
        table.add_row(
            str(face.id),
            ",".join(map(str, face.box)),
            f"{wording.direction(face)}\n{wording.angles(face)}".strip(),
            first if weights else wording.colour(face.light.colour),
            Text("flagged" if face.flagged else "", "bold red"),
        )
    return table


def _matrix(result: Result) -> Table:
    numbers = [face.id for face in result.faces if face.assessed]
    distances = {pair.faces: f"{pair.distance:.2f}" for pair in result.pairs}
    table = plain_table("Face", *map(str, numbers))
    for row in numbers:
        table.add_row(str(row), *(distances.get((min(row, column), max(row, column)), "-") for column in numbers))
    return table
