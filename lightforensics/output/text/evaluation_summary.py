"""An evaluation as a table and as JSON."""

import json
from dataclasses import asdict
from typing import TextIO

from lightforensics.evidence.error_rates import Estimate, Evaluation
from lightforensics.output.text.table import console_for, plain_table
from lightforensics.output.text.wording import visible


def as_json(evaluation: Evaluation) -> str:
    groups = {name: asdict(figures) for name, figures in evaluation.groups.items()}
    facts = {"failed": len(evaluation.failed), "overall": asdict(evaluation.overall), "groups": groups}
    return json.dumps(asdict(evaluation.terms) | facts)


def describe(stream: TextIO, evaluation: Evaluation) -> None:
    def shown(estimate: Estimate | None, style: str) -> str:
        return f"{estimate.value:{style}}\n{estimate.low:{style}}–{estimate.high:{style}}" if estimate else "-"

    table = plain_table("Group", "Photos", "Assessed", "Detected", "False\nalarms", "AUC", "Cllr")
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
    console, terms = console_for(stream), evaluation.terms
    console.print(
        f"Method {terms.method}, model {terms.model[:12]}, set for {terms.settings.false_alarm_rate:.1%} false alarms\n"
    )
    console.print(table)
    console.print("\nUnder each figure is its 95% interval. AUC: 0.5 is chance, 1 is perfect.")
    console.print("Cllr: 0 is perfect, 1 is no information, above 1 is misleading.")
