"""How far long work has come: told to the caller's function, or else shown on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

# Work that is over sooner than this shows nothing.
_SILENT_SECONDS = 1.0
# Between the lines of a log, which cannot be written over.
_LOG_SECONDS = 10.0


class Progress(NamedTuple):
    """What a `progress` function is given, five times a second."""

    task: str
    detail: str
    done: int
    """The boards that the task has dealt with."""
    total: int | None
    """The most that it may have to deal with, if that is known."""

    def __str__(self) -> str:
        total = "" if self.total is None else f" of {self.total:,}"
        return f"{self.task}: {self.done:,}{total} boards" + (f", {self.detail}" if self.detail else "")


class _Display:
    def __init__(self) -> None:
        self._next = time.monotonic() + _SILENT_SECONDS
        self._width = 0

    def show(self, progress: Progress) -> None:
        if time.monotonic() < self._next:
            return
        if sys.stderr.isatty():
            self._write_over(str(progress))
        else:
            print(progress, file=sys.stderr, flush=True)
            self._next = time.monotonic() + _LOG_SECONDS

    def clear(self) -> None:
        if self._width:
            self._write_over("")

    def _write_over(self, line: str) -> None:
        print(line.ljust(self._width), end="\r", file=sys.stderr, flush=True)
        self._width = len(line)


@contextmanager
def listener(
    progress: Callable[[Progress], object] | None, quiet: bool
) -> Iterator[Callable[[str, str, int, int | None], object] | None]:
    """The function that the compiled module calls with the fields of a `Progress`."""
    display = _Display()
    tell = progress or (None if quiet else display.show)
    try:
        yield None if tell is None else lambda *fields: tell(Progress(*fields))
    finally:
        display.clear()
