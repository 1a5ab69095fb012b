"""Failures that a user can act on. Each message names the cause and, where there is one, the remedy."""

from typing import Self


class LightForensicsError(Exception):
    """The base of every error that this package raises on purpose."""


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
