"""How a model was made."""

from datetime import UTC, datetime

from lightforensics.core.version import VERSION
from lightforensics.model.model import Step


def step(command: str, **facts: object) -> Step:
    """An entry of a model's history. It names no path, since models are passed on."""
    return {"command": command, "version": VERSION, "time": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"} | facts
