"""Model files of earlier formats, brought up to today's as they are read. tests/released/ holds one of each."""

from typing import Any

import numpy as np

Header = dict[str, Any]
Arrays = dict[str, np.ndarray]  # by member, without .npy


def _name_kinds_and_inputs(header: Header, arrays: Arrays) -> None:
    """Format 1 left it to the release which kinds a method weighs, in which order, and what a network is given."""
    networks = {"learned": ["halves"], "learned_colour": ["halves", "tint"]}
    kinds = {"combined": ["eigenface", "harmonics", "colour", *networks], "learned": list(networks)}
    for method in header["methods"]:
        arrays[f"calibrations/{method}/kinds"] = np.array(kinds.get(method, [method]))
    for kind, inputs in networks.items():
        arrays[f"estimators/{kind}/inputs"] = np.array(inputs)


def _know_no_photos(_header: Header, arrays: Arrays) -> None:
    """Format 1 kept no fingerprints of the calibration photos."""
    arrays["fingerprints/bits"] = np.zeros((0, 2, 32), np.uint8)
    arrays["fingerprints/faces"] = np.zeros(0, np.int32)


def _know_no_neighbours(header: Header, arrays: Arrays) -> None:
    """Format 1 allowed for a face's size against the rest's, and for nothing else about where people stand."""
    for kind in header["kinds"]:
        arrays[f"metrics/{kind}/straying"] = np.array([9.0, 0, 0])


# The changes that take a file to the next format.
_FROM_FORMAT = {1: (_name_kinds_and_inputs, _know_no_photos, _know_no_neighbours)}
FORMAT = max(_FROM_FORMAT) + 1


def migrate(header: Header, arrays: Arrays) -> None:
    """In place."""
    for number in range(header["format"], FORMAT):
        for change in _FROM_FORMAT[number]:
            change(header, arrays)
