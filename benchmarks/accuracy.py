"""Run `evaluate` on the benchmark suites, print the tables of docs/accuracy.md, and write models/accuracy.json."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from lightforensics import Model, evaluate
from lightforensics.core import shipped
from lightforensics.core.settings import Settings
from lightforensics.evidence.error_rates import Estimate
from lightforensics.lighting.registry import methods

SIDE_BY_SIDE = "skin-tone"  # two portraits that are meant to be compared
IN_REPORTS = ("pasted", "light-matched", "real-splices")


def cell(estimate: Estimate | None, style: str) -> str:
    return format(estimate.value, style) if estimate else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", type=Path, help="a folder of suites, each with a labels.csv")
    parser.add_argument("--only", nargs="+", help="the suites to run, if not all")
    parser.add_argument("--methods", nargs="+", default=methods())
    args = parser.parse_args()
    recorded: dict[str, dict[str, dict[str, object]]]
    sha256 = Model.load().sha256
    recorded = {sha256: json.loads(shipped.ACCURACY.read_bytes()).get(sha256, {})}  # keep this model's other figures
    for method in args.methods:
        print(
            f"\n{method}\n\n| Suite | Photos | Assessed | AUC (95%) | Detected | False alarms | Cllr |\n{'|---' * 7}|"
        )
        for labels in sorted(
            x for x in args.suites.glob("*/labels.csv") if not args.only or x.parent.name in args.only
        ):
            evaluation, suite = (
                evaluate(labels, settings=Settings(method, panels=labels.parent.name != SIDE_BY_SIDE)),
                labels.parent.name,
            )
            for name, x in (
                {f"{suite}: {g}": x for g, x in evaluation.groups.items()} or {suite: evaluation.overall}
            ).items():
                auc = f"{x.auc.value:.3f} ({x.auc.low:.2f}–{x.auc.high:.2f})" if x.auc else ""
                rates = cell(x.assessed, ".1%"), auc, cell(x.detected, ".1%"), cell(x.false_alarms, ".1%")
                print(
                    "|",
                    " | ".join([name, str(x.authentic + x.spliced), *rates, f"{x.cllr:.2f}" if x.cllr else ""]),
                    "|",
                    flush=True,
                )
            if suite in IN_REPORTS:
                recorded.setdefault(evaluation.terms.model, {}).setdefault(method, {})[suite] = asdict(
                    evaluation.overall
                )
    shipped.ACCURACY.write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    main()
