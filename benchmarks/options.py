"""The command line that the benchmarks share."""

import argparse
from pathlib import Path


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the data folder that docs/training.md describes")
    return parser
