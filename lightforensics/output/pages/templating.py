"""HTML from templates. Every value is escaped, and a name that is misspelt in a template is an error."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

import jinja2

from lightforensics.core.errors import InstallationError
from lightforensics.output.seal import sealed
from lightforensics.output.text import wording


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
    try:
        return sealed(_environment().get_template(template).render(now=now, **values).encode())
    except (jinja2.TemplateNotFound, jinja2.TemplateSyntaxError) as failure:
        raise InstallationError.because(f"the template {failure.name} is missing or damaged") from failure
