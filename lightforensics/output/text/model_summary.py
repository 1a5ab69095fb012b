"""A model in words."""

from typing import TextIO

from lightforensics.model.model import Model
from lightforensics.output.text.table import console_for, plain_table
from lightforensics.output.text.wording import times, visible

_COUNTS = (1, 2, 3, 6, 12, 24)


def describe(stream: TextIO, model: Model) -> None:
    console, faces, daylight = console_for(stream), model.eigenfaces.basis, model.illuminant.daylight
    console.print(f"Model {model.sha256}", soft_wrap=True)
    for step in model.history:
        facts = ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in step.items() if name != "command")
        console.print(visible(f"Made by {step.get('command')}: {facts}"))
    table = plain_table("First eigenfaces", "Variance explained")
    for count in (*(count for count in _COUNTS if count < len(faces.components)), len(faces.components)):
        table.add_row(str(count), f"{faces.explained[count - 1]:.1%}")
    console.print("", table, "")
    if len(daylight.variances) > len(daylight.components):
        table = plain_table("Daylight components", "Variance explained", "Truncation error (squared)")
        for count, share in enumerate(daylight.explained, 1):
            table.add_row(str(count), f"{share:.2%}", f"{daylight.truncation_error(count):.1f}")
        console.print(table, "")
    else:
        console.print("Daylight: the CIE components S0, S1 and S2\n")
    table = plain_table("Calibrated for", "Authentic photos", "Largest ratio")
    for method in model.methods:
        calibration = model.calibrations[method]
        table.add_row(method, str(len(calibration.authentic)), times(calibration.cap))
    console.print(table)
    if model.fingerprints:
        console.print(
            f"\nIt has fingerprints of {len(model.fingerprints)} calibration photos, for `evaluate` to leave out."
        )
    else:
        console.print("\nIt has no fingerprints of its calibration photos, so `evaluate` can't leave them out.")
