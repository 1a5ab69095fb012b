"""Where a recipe reads and writes, and the keys under which its work is kept."""

import ast
import hashlib
import inspect
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Workspace:
    data: Path  # the folder that docs/training.md describes
    build: Path = ROOT / "build"
    jobs: int = 1  # processes that may work at once

    @property
    def models(self) -> Path:
        """The candidates for `models/`."""
        return self.build / "models"

    def place(self, name: str, *parts: object) -> Path:
        """A path in the cache that changes with each of `parts`; see `key`."""
        (self.build / "cache").mkdir(parents=True, exist_ok=True)
        return self.build / "cache" / f"{name}-{key(*parts)}"

    def rows(self, place: Path, make: Callable[[int], np.ndarray], chunks: int) -> Path:
        """A file of the rows `make(0)`, `make(1)`, ..., for `np.memmap`. Finished chunks outlast an interruption."""
        whole = place.with_suffix(".bin")
        if not whole.exists():
            place.mkdir(exist_ok=True)
            paths = [place / f"{chunk}.bin" for chunk in range(chunks)]
            missing = [(chunk, path) for chunk, path in enumerate(paths) if not path.exists()]
            for done, _ in enumerate(self._each(partial(_write_chunk, make), missing), 1):
                if done % max(chunks // 10, 1) == 0:
                    print(f"{place.name}: {done} of {len(missing)}", flush=True)
            with (draft := place / "whole").open("wb") as file:
                file.writelines(path.read_bytes() for path in paths)
            draft.replace(whole)
            for path in paths:
                path.unlink()
        return whole

    def _each(self, work: Callable[[Any], object], items: list[Any]) -> Iterator[object]:
        if self.jobs == 1:
            yield from map(work, items)
        else:
            with multiprocessing.get_context("spawn").Pool(self.jobs, _take_on, [work]) as pool:  # dlib hangs if forked
                yield from pool.imap_unordered(_do, items)


_work: list[Callable[[Any], object]] = []  # in a pool's process: sent once, and not with each item


def _take_on(work: Callable[[Any], object]) -> None:
    _work.append(work)


def _do(item: object) -> object:
    return _work[0](item)


def _write_chunk(make: Callable[[int], np.ndarray], task: tuple[int, Path]) -> None:
    chunk, path = task
    (draft := path.with_suffix(".part")).write_bytes(make(chunk).tobytes())
    draft.replace(path)


def key(*parts: object) -> str:
    """A hash of data and settings.

    A file counts by its content, and a folder by its files' names and sizes. A function or class counts by the code of
    its module, of the `training` modules that this imports, and of what they take from the package, since constants
    are settings too. The rest count by their `repr`.
    """
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, Path) and part.is_dir():
            digest.update(repr(sorted((x.name, x.stat().st_size) for x in os.scandir(part) if x.is_file())).encode())
        elif isinstance(part, Path):
            with part.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        elif inspect.isfunction(part) or inspect.isclass(part):
            digest.update(repr(sorted(_code(sys.modules[part.__module__], {}).items())).encode())
        else:
            digest.update(repr(part).encode())
    return digest.hexdigest()[:12]


def _code(module: ModuleType, seen: dict[str, str]) -> dict[str, str]:
    tree = _bare(module)
    seen[module.__name__] = ast.dump(tree)
    for node in ast.walk(tree):
        if not isinstance(node, ast.ImportFrom) or not (node.module or "").startswith(("training", "lightforensics")):
            continue
        for alias in node.names:
            taken = getattr(home := import_module(str(node.module)), alias.name)
            home = taken if inspect.ismodule(taken) else home
            if home.__name__.startswith("training."):
                if home.__name__ not in {*seen, __name__}:
                    _code(home, seen)
            elif not home.__name__.startswith("lightforensics.core"):  # nothing there shapes what is learned
                is_code = callable(taken) or inspect.ismodule(taken)
                seen[f"{home.__name__}:{alias.name}"] = ast.dump(_bare(taken)) if is_code else repr(taken)
    return seen


def _bare(code: Any) -> ast.Module:
    """Without comments, docstrings or layout, none of which changes a result."""
    tree = ast.parse(inspect.getsource(code))
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            del node.body[0]
    return tree
