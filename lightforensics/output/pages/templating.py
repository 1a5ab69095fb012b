"""HTML from templates. Every value is escaped, and a name that is misspelt in a template is an error."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

import jinja2

from lightforensics.output.text import wording

GENERATOR = '<meta name="generator" content="lightforensics">'


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("lightforensics.output.pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["say"] = wording
    environment.filters["visible"] = wording.visible
    return environment


def page(template: str, **values: Any) -> bytes:
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S} UTC"
    return _environment().get_template(template).render(now=now, **values).encode()
