"""Failures that a user can act on. Each message names the cause and, where there is one, the remedy."""

import logging
import traceback
from typing import Self


class LightForensicsError(Exception):
    """The base of every error that this package raises on purpose."""

    trace = ""  # where a bug or a crash happened, which --verbose shows


class SettingsError(LightForensicsError):
    """Options that are out of range or don't fit together."""


class PhotoError(LightForensicsError):
    """A photo that can't be read, or is past a limit."""


class ModelError(LightForensicsError):
    """A model file that is damaged, foreign, newer, or not calibrated for what was asked."""


class DataError(LightForensicsError):
    """Training faces, spectra or labels that can't be used."""


class OutputError(LightForensicsError):
    """A result that can't be written, or would replace something."""


class RunError(LightForensicsError):
    """A batch that can't go on."""


class InstallationError(LightForensicsError):
    """A library or a shipped file that is missing or damaged. No photo is to blame, so it ends the run."""

    @classmethod
    def because(cls, cause: str) -> Self:
        return cls(f"the installation is broken, so install lightforensics again: {cause}")


class InternalError(LightForensicsError):
    """An exception that nobody expected, which makes it a bug of ours."""


def attributed(failure: Exception) -> LightForensicsError:
    """Any exception as the error that says whose fault it is. Unlike the exception, that always pickles."""
    if isinstance(failure, LightForensicsError):
        return failure
    if isinstance(failure, ImportError):
        error: LightForensicsError = InstallationError.because(str(failure))
    elif isinstance(failure, MemoryError):
        error = PhotoError("there is not enough memory: use fewer --jobs, or a smaller copy of the photo")
    else:
        error = InternalError(
            f"internal error ({type(failure).__name__}: {failure}): a bug in lightforensics, which --verbose locates"
        )
    error.trace = "".join(traceback.format_exception(failure))
    return error


def log_trace(error: LightForensicsError) -> None:
    for line in error.trace.splitlines():
        logging.getLogger(__name__).debug(line)
