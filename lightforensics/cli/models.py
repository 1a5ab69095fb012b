"""The commands that make and describe models."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

import lightforensics
from lightforensics.batch.discovery import discover
from lightforensics.cli import options
from lightforensics.cli.terminal import progress_bar, tell, tell_skipped
from lightforensics.core import shipped
from lightforensics.core.files import StrPath, require_writable, write_file

if TYPE_CHECKING:
    from lightforensics.lab.recipes import Built


def _inputs(photos: str, model: str | None = None) -> Iterator[StrPath]:
    """Lazily, so that the folder is searched for this only if the output exists."""
    yield model or shipped.LIGHTING
    yield from (item.path for item in discover([photos]).inputs)


def _deliver(built: "Built", output: str, force: bool) -> None:
    from lightforensics.output.text.model_summary import describe

    tell_skipped(built.skipped)
    built.model.save(output, force=force)
    describe(sys.stdout, built.model)
    tell(f"Wrote {output}. Use it with: lightforensics check --model {output} PHOTO")


@click.command()
@click.argument("faces", type=options.FILE)
@options.model_output("eigenfaces.lfm")
@options.force
@options.jobs
def train(faces: str, output: str, force: bool, jobs: int | None) -> None:
    """Build an eigenface lighting model from a folder of faces.

    FACES holds one person or many under varied light: tight crops, portraits or group photos.
    """
    require_writable(output, force=force, inputs=_inputs(faces))
    with progress_bar("Aligning faces") as bar:
        built = lightforensics.train(faces, jobs=jobs, progress=bar)
    _deliver(built, output, force)


@click.command("train-daylight")
@click.argument("spectra", metavar="SPECTRA.csv", type=options.FILE)
@options.model_output("daylight.lfm")
@options.force
def train_daylight(spectra: str, output: str, force: bool) -> None:
    """Build a daylight basis from measured spectra.

    The first column holds wavelengths that cover 400 to 700 nm, and each other column one spectrum.
    """
    require_writable(output, force=force, inputs=[spectra, shipped.LIGHTING])
    _deliver(lightforensics.train_daylight(spectra), output, force)


@click.command()
@click.argument("photos", metavar="AUTHENTIC_PHOTOS", type=options.FILE)
@options.model
@options.no_panels
@options.model_output("calibrated.lfm")
@options.force
@options.jobs
def calibrate(photos: str, model: str | None, no_panels: bool, output: str, force: bool, jobs: int | None) -> None:
    """Calibrate every method on your own authentic group photos."""
    require_writable(output, force=force, inputs=_inputs(photos, model))
    with progress_bar("Finding faces") as bar:
        built = lightforensics.calibrate(photos, model=model, panels=not no_panels, jobs=jobs, progress=bar)
    _deliver(built, output, force)


@click.command()
@click.argument("file", required=False, type=options.FILE)
@click.option(
    "--plot", type=options.FILE, metavar="PNG", help="Draw the mean face, eigenfaces, variance and daylight basis."
)
@options.force
def model(file: str | None, plot: str | None, force: bool) -> None:
    """Describe a model file, or the shipped model."""
    from lightforensics.output.pictures.model_sheet import picture
    from lightforensics.output.text.model_summary import describe

    if plot is not None:
        require_writable(plot, force=force, inputs=[file or shipped.LIGHTING], plot=True)
    loaded = lightforensics.Model.load(file)
    describe(sys.stdout, loaded)
    if plot is not None:
        write_file(plot, picture(loaded))
