"""How a batch went."""

from collections import Counter
from dataclasses import dataclass, field

from lightforensics.core.result import Result

FLAGGED, FAILED, NOTHING_ASSESSED = 1, 2, 3  # exit codes


@dataclass
class Tally:
    false_alarm_rate: float
    skipped: int
    verdicts: Counter[str] = field(default_factory=Counter)
    undrawn: int = 0  # photos that have a result, but not the report that was asked for

    def add(self, result: Result) -> None:
        self.verdicts[result.verdict] += 1

    @property
    def assessed(self) -> int:
        return self.verdicts["inconsistent"] + self.verdicts["consistent"]

    @property
    def expected(self) -> float:
        """The flags that chance would raise if every photo were authentic."""
        return self.false_alarm_rate * self.assessed

    @property
    def exit_code(self) -> int:
        if self.verdicts["inconsistent"]:
            return FLAGGED
        if self.verdicts["error"] or self.undrawn:
            return FAILED
        return 0 if self.assessed else NOTHING_ASSESSED
