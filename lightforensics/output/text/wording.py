"""The words for a result, the same in the terminal, a spreadsheet, a picture and a page."""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

from lightforensics.core.light import Colour
from lightforensics.core.result import FaceResult, Result
from lightforensics.core.tally import Tally
from lightforensics.lighting.registry import KINDS

CONSISTENT_CAVEAT = "“Consistent” does not prove a photo authentic: skilled splices match the light and pass."
INCONSISTENT_CAVEAT = "This is not proof of editing: separate lamps, shade or a face on a poster can do the same."

_LEVELS = ((2, "inconclusive"), (10, "weak"), (100, "moderate"), (1000, "moderately strong"))  # upper bounds
_LISTED_PANELS = 3  # whose faces a headline names
_SIDEWAYS, _RAISED, _BEHIND = 15, 20, 100  # degrees from which a light is said to be so
_HIDDEN = {"Cc", "Cf", "Cs", "Zl", "Zp"}  # Unicode categories that steer a terminal or reorder text
_JOINERS = "\u200c\u200d"  # which Persian, Indic scripts and emoji need


def visible(text: str) -> str:
    r"""A user's text with control characters, and bytes that aren't UTF-8, spelled out.

    >>> print(visible("a\n\x1b[31m\udcffé"))
    a\n\x1b[31m\xffé
    """

    def spelled(character: str) -> str:
        if "\udc80" <= character <= "\udcff":
            return f"\\x{ord(character) - 0xDC00:02x}"
        hidden = unicodedata.category(character) in _HIDDEN and character not in _JOINERS
        return character.encode("unicode_escape").decode() if hidden else character

    return text if text.isprintable() else "".join(map(spelled, text))


def faces(numbers: Sequence[int]) -> str:
    """
    >>> faces([2]), faces([1, 3]), faces([1, 2, 3, 4, 7])
    ('face 2', 'faces 1 and 3', 'faces 1 to 4 and 7')
    """
    parts: list[str] = []
    for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        span = [str(number) for _, number in run]
        parts += [f"{span[0]} to {span[-1]}"] if len(span) > 3 else span
    listed = f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]
    return f"faces {listed}" if len(numbers) > 1 else f"face {listed}"


def kind(name: str) -> str:
    """What a kind of evidence is called."""
    return KINDS[name].title


def headline(result: Result) -> str:
    """What was found, on which faces, and what was not looked at."""
    parts = [_finding(result) if result.assessed else result.reason or ""]
    if result.is_split:
        compared = "; faces were compared within each" if result.assessed else ""
        parts.append(f"{len(result.panels)} separate photos{compared}")
    if result.assessed and (missed := [face.id for face in result.faces if not face.assessed]):
        parts.append(f"{faces(missed)} not examined")
    if (picture := result.picture) and picture.searched_to:
        parts.append(f"faces with eyes under {picture.searched_to} px apart not searched for")
    if result.assessed and picture and picture.frames > 1:
        parts.append(f"only frame {picture.frame} of {picture.frames} examined")
    return "; ".join(parts)


def _finding(result: Result) -> str:
    question, groups = result.terms.settings.question, result.compared
    if result.flagged:
        return ", and ".join(_difference(group, result) for group in groups if set(group) & set(result.flagged))
    none = "no clear" if (result.log10_lr or 0) > 0 else "no"
    if question:
        others = [number for group in groups if question in group for number in group if number != question]
        return f"{none} lighting difference between {faces([question])} and {faces(others)}"
    if len(groups) > _LISTED_PANELS:
        return f"{none} lighting difference within any photo"
    return f"{none} lighting difference between {', or between '.join(map(faces, groups))}"


def _difference(group: list[int], result: Result) -> str:
    flagged = result.flagged
    odd, others = [x for x in group if x in flagged], [x for x in group if x not in flagged]
    if odd in result.rivals:
        return f"{faces(odd)} are lit differently from each other"
    return f"{faces(odd)} {'is' if len(odd) == 1 else 'are'} lit differently from {faces(others)}"


def level(log10_lr: float) -> str:
    """The verbal level, for whichever side the ratio favours."""
    return next((name for bound, name in _LEVELS if 10 ** abs(log10_lr) < bound), "strong")


def times(log10_lr: float) -> str:
    """How many times likelier the favoured side makes the evidence, cut so that it agrees with `level`."""
    ratio = 10 ** abs(log10_lr)
    return f"{int(ratio * 10) / 10:.1f}" if ratio < 10 else f"{int(ratio):,}"


def propositions(result: Result) -> tuple[str, str]:
    """The two that were weighed, the favoured one first."""
    question = result.terms.settings.question
    one = faces([question]) if question else "one face"
    sides = (f"{one} came from another photo", "the faces were photographed together")
    if result.is_split:
        sides = (f"{one} was pasted into its photo", "the faces within each photo were photographed together")
    return sides if (result.log10_lr or 0) > 0 else (sides[1], sides[0])


def conclusion(result: Result) -> str:
    """One sentence with both propositions, the ratio and its level."""
    if result.log10_lr is None:
        return f"The lighting could not be assessed: {result.reason}."
    favoured, other = propositions(result)
    strength = level(result.log10_lr)
    ending = "inconclusive" if strength == "inconclusive" else f"{strength} support for the first"
    ratio = times(result.log10_lr) + (" times (capped)" if result.capped else " times")
    return f"The lighting is {ratio} as likely if {favoured} as if {other}: {ending}."


def direction(face: FaceResult) -> str:
    """Left and right are the viewer's."""
    light = face.light.bearing
    if light is None:
        return "flat, no main direction"
    side = "" if abs(light.azimuth) < _SIDEWAYS else "right" if light.azimuth > 0 else "left"
    high = abs(light.elevation) >= _RAISED
    if not side:
        return "the front" if not high else "above" if light.elevation > 0 else "below"
    if high:
        side = f"upper {side}" if light.elevation > 0 else f"lower {side}"
    return f"the {side}, behind" if abs(light.azimuth) > _BEHIND else f"the {side}"


def angles(face: FaceResult) -> str:
    light = face.light.bearing
    if light is None:
        return ""
    across, up = "right" if light.azimuth > 0 else "left", "up" if light.elevation > 0 else "down"
    return f"{abs(light.azimuth):.0f}° {across}, {abs(light.elevation):.0f}° {up} (±{light.uncertainty:.0f}°)"


def colour(light: Colour | None) -> str:
    """Relative to the camera's white balance."""
    if light is None:
        return "no colour evidence"
    kelvin = light.temperature
    if kelvin is None:
        return "strongly tinted"
    kelvin = round(kelvin, -2)
    return f"{'warm' if kelvin < 5200 else 'cool' if kelvin > 8500 else 'neutral'}, {kelvin:,}\N{NO-BREAK SPACE}K"


def choices(result: Result) -> list[str]:
    """What the examiner chose, and what the tool had to choose."""
    settings, picture, notes = result.terms.settings, result.picture, []
    if added := [face.id for face in result.faces if face.added]:
        notes.append(f"The examiner added {faces(added)}.")
    if settings.region:
        notes.append(f"Only the region {','.join(map(str, settings.region))} was examined.")
    elif not settings.panels:
        notes.append("The whole picture was taken as one photo.")
    if result.has_panels:
        notes += [_panel(number, result) for number in range(1, len(result.panels) + 1)]
        notes.append("If the picture is one photo after all, --no-panels compares all its faces.")
    if settings.mask_sha256:
        notes.append(f"What the examiner's mask ({settings.mask_sha256[:12]}) paints over was not measured.")
    if picture and picture.searched_to and not settings.thorough:
        notes.append("--thorough searches for smaller faces.")
    if picture and picture.frames > 1:
        notes.append(f"Frame {picture.frame} of {picture.frames} was examined.")
    if picture and picture.turned:
        notes.append(f"The photo was turned {picture.turned}° clockwise to bring its faces upright.")
    reasons = dict.fromkeys(gap for face in result.faces if result.assessed for gap in face.light.gaps)
    return notes + [f"{reason.capitalize()}." for reason in reasons]


def _panel(number: int, result: Result) -> str:
    inside = [face.id for face in result.faces if face.panel == number]
    box = ",".join(map(str, result.panels[number - 1]))
    return f"Photo {number} is at {box}, with {faces(inside) if inside else 'no face'}."


def summary(tally: Tally) -> str:
    count, expected = tally.verdicts, tally.expected
    chance = f"about {expected:,.0f}" if expected >= 1 else "fewer than 1"
    return (
        f"{count['inconsistent']:,} flagged; {chance} expected if none were spliced. "
        f"{count['consistent']:,} consistent, "
        f"{count['not_assessable']:,} not assessable, {count['error']:,} failed, {tally.skipped:,} skipped."
    )
