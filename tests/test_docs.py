"""The manual is checked against the program. Run this file to rewrite docs/commands.md."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import click
import pytest

from lightforensics import Model
from lightforensics.cli import commands
from lightforensics.core import shipped

from support import ROOT, SAMPLES, run

PAGES = [ROOT / "README.md", ROOT / "models" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def reference():
    top = click.Context(commands, info_name="lightforensics", terminal_width=110, **commands.context_settings)
    helps = {name: click.Context(command, top, name).get_help() for name, command in commands.commands.items()}
    return "# Commands\n" + "".join(f"\n## {name}\n\n```text\n{text}\n```\n" for name, text in helps.items())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def test_the_command_reference_is_the_help():
    assert (ROOT / "docs" / "commands.md").read_text("utf-8") == reference()


def test_the_examples_run(tmp_path):
    shutil.copytree(SAMPLES, tmp_path / "sample_images")
    lines = [shlex.split(line, comments=True) for block in blocks("README.md", "sh") for line in block.splitlines()]
    assert [run(*words[1:], cwd=tmp_path).returncode for words in lines if words[0] == "lightforensics"] == [
        1,
        0,
        1,
        1,
        1,
        0,
    ]
    for program in blocks("README.md", "python") + blocks("docs/python.md", "python"):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_figures_are_those_of_the_shipped_model():
    assert list(json.loads(shipped.ACCURACY.read_bytes())) == [Model.load().sha256]
    assert Model.load().sha256[:12] in (ROOT / "docs" / "accuracy.md").read_text("utf-8")


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(reference(), "utf-8")
