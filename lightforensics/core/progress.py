"""Telling a caller how far a long job has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
Progress = Callable[[int, int], object]  # called with the number done and the number in all


def counted(items: Iterable[T], total: int, progress: Progress | None) -> Iterator[T]:
    for done, item in enumerate(items, 1):
        if progress:
            progress(done, total)
        yield item
