"""An evaluation as a table and as JSON."""

import json
from dataclasses import asdict
from typing import TextIO

from lightforensics.evidence.error_rates import Estimate, Evaluation
from lightforensics.output.text.table import console_for, plain_table
from lightforensics.output.text.wording import visible


def as_json(evaluation: Evaluation) -> str:
    groups = {name: asdict(figures) for name, figures in evaluation.groups.items()}
    facts = {
        "failed": len(evaluation.failed),
        "left_out": evaluation.left_out,
        "notes": _notes(evaluation),
        "overall": asdict(evaluation.overall),
        "groups": groups,
    }
    return json.dumps(asdict(evaluation.terms) | facts)


def describe(stream: TextIO, evaluation: Evaluation) -> None:
    def shown(estimate: Estimate | None, style: str) -> str:
        return f"{estimate.value:{style}}\n{estimate.low:{style}}–{estimate.high:{style}}" if estimate else "-"

    table = plain_table("Group", "Photos", "Assessed", "Detected", "False\nalarms", "AUC", "Cllr")
    assessed = plain_table("Group", "Detected", "False\nalarms")
    for name, figures in [("all", evaluation.overall), *evaluation.groups.items()]:
        table.add_row(
            visible(name),
            f"{figures.authentic} authentic\n{figures.spliced} spliced",
            shown(figures.assessed, ".0%"),
            shown(figures.detected, ".0%"),
            shown(figures.false_alarms, ".1%"),
            shown(figures.auc, ".2f"),
            "-" if figures.cllr is None else f"{figures.cllr:.2f}",
        )
        assessed.add_row(
            visible(name),
            shown(figures.detected_among_assessed, ".0%"),
            shown(figures.false_alarms_among_assessed, ".1%"),
        )
    console, terms = console_for(stream), evaluation.terms
    console.print(
        f"Method {terms.method}, model {terms.model[:12]}, set for {terms.settings.false_alarm_rate:.1%} false alarms\n"
    )
    console.print("Among all photos:")
    console.print(table)
    console.print("\nAmong the photos that were assessed, which is what the false-alarm rate is set for:")
    console.print(assessed)
    console.print("\nUnder each figure is its 95% interval. AUC: 0.5 is chance, 1 is perfect.")
    console.print("Cllr: 0 is perfect, 1 is no information, above 1 is misleading.")
    for note in _notes(evaluation):
        console.print(f"\n{note}")
    for path in evaluation.left_out or ():
        console.print(f"  {visible(path)}", soft_wrap=True)


def _notes(evaluation: Evaluation) -> list[str]:
    notes = []
    if evaluation.assumed_encoding:
        notes.append(
            f"The labels aren't Unicode, and were read as {evaluation.assumed_encoding}. "
            "If a group's name looks wrong, save them as CSV UTF-8."
        )
    if evaluation.left_out is None:
        notes.append(
            "This model doesn't know its calibration photos, so none could be left out. Any that are among these "
            "flatter the figures. A model from `lightforensics calibrate` knows them."
        )
    elif evaluation.left_out:
        notes.append(
            f"Left out: {len(evaluation.left_out)} of the photos. The model was calibrated on them or on near-copies, "
            "so they would flatter the figures."
        )
    return notes
