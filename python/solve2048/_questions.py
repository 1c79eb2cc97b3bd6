"""The questions. Each works in a run folder, exactly as the command of its name does.

Keywords are config keys, with `_` for `-`. Asking again in the same folder goes on with an unfinished run,
and returns a finished one at once. Ctrl-C saves the work, and then raises `KeyboardInterrupt`.
"""

from collections.abc import Callable
from typing import TypeAlias

from . import _native
from ._progress import Progress, listener
from ._run import Run
from ._settings import StrPath, as_texts

_OnProgress: TypeAlias = Callable[[Progress], object] | None


def verdict(
    *, out: StrPath | None = None, progress: _OnProgress = None, quiet: bool = False, **settings: object
) -> Run:
    """Is the target always reached, whatever tiles appear?"""
    return _ask("verdict", out, progress, quiet, settings)


def odds(
    *, out: StrPath | None = None, progress: _OnProgress = None, quiet: bool = False, **settings: object
) -> Run:
    """How likely is the target, or how high the score, under best play?"""
    return _ask("odds", out, progress, quiet, settings)


def count(
    *, out: StrPath | None = None, progress: _OnProgress = None, quiet: bool = False, **settings: object
) -> Run:
    """How many boards can be reached, up to symmetry?"""
    return _ask("count", out, progress, quiet, settings)


def limits(
    *, out: StrPath | None = None, progress: _OnProgress = None, quiet: bool = False, **settings: object
) -> Run:
    """With lucky spawns, how few moves can win, and how large can a tile get?"""
    return _ask("limits", out, progress, quiet, settings)


def _ask(
    command: str, out: StrPath | None, progress: _OnProgress, quiet: bool, settings: dict[str, object]
) -> Run:
    with listener(progress, quiet) as listen:
        return Run(_native.ask(command, as_texts(settings), out, listen))
