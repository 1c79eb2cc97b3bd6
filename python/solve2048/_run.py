"""A run folder: its result, and the values of its moves."""

import json
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._progress import Progress, listener
from ._settings import StrPath, as_texts

MOVES = ("left", "right", "up", "down")
"""The order of the columns of values, and of an environment's actions."""


class Run:
    """A run folder, or a certificate. `open` and the questions return one."""

    def __init__(self, path: StrPath, target: int | None = None) -> None:
        self.path = Path(path).resolve(strict=True)
        self._target = target
        self._result: dict[str, Any] | None = None
        if (self.path / "result.json").is_file():
            self._result = json.loads((self.path / "result.json").read_bytes())
        elif self.path.is_dir():
            raise ValueError(f"{path} has no result.json. If its run was killed, ask the question again")

    def __repr__(self) -> str:
        return f"<solve2048.Run {self.path}>"

    def __reduce__(self) -> tuple[type["Run"], tuple[Path, int | None]]:
        """A copy, such as that of a worker process, opens the folder again."""
        return Run, (self.path, self._target)

    @property
    def result(self) -> dict[str, Any]:
        """The folder's `result.json`. If a limit stopped the run, `finished` is false here."""
        if self._result is None:
            raise ValueError(f"{self.path} is a file, and only a run folder has a result")
        return self._result

    @property
    def measure(self) -> str:
        """What values mean: `probability`, `probability_at_least`, `expected_score` or `verdict`."""
        return self._table.measure()

    def values(self, boards: ArrayLike) -> NDArray[np.float64]:
        """What each move is worth, in the order of `MOVES`, with NaN where the run has no value.

        Boards hold face values, with 0 for an empty cell. The shape `(n, rows, columns)` gives `(n, 4)`, and
        one board gives `(4,)`.
        """
        faces = _faces(boards)
        stack = faces.reshape(-1, *faces.shape[-2:])
        return self._table.values(stack).reshape(*faces.shape[:-2], len(MOVES))

    def spawn(self, afterstate: ArrayLike) -> tuple[int, int, int] | None:
        """The row, the column and the tile with which the proved adversary answers the board after a move.

        `None` if the proof has no answer, as on a board that play against it never comes to.
        """
        faces = _faces(afterstate)
        if faces.ndim != 2:
            raise ValueError(f"give one board, not an array of shape {faces.shape}")
        return self._opponent.spawn(faces)

    def review(self, game: StrPath) -> dict[str, Any]:
        """What `solve2048 review --json` prints for this replay or saved game."""
        return dict(json.loads(self._table.review(game)))

    def export(
        self,
        path: StrPath,
        *,
        progress: Callable[[Progress], object] | None = None,
        quiet: bool = False,
        **limits: object,
    ) -> int:
        """Writes every position and its values as `.npz` or `.csv`, and returns their number."""
        with listener(progress, quiet) as listen:
            return self._table.export(path, as_texts(limits), listen)

    @cached_property
    def _table(self) -> _native.Table:
        """Of the two proofs of a `largest` run, this is that of the tile which is always reached."""
        return _native.Table(self.path, self._target, prefers_win=True)

    @cached_property
    def _opponent(self) -> _native.Table:
        """And this is that of the tile which the adversary prevents."""
        return _native.Table(self.path, self._target, prefers_win=False)


def open(path: StrPath, target: int | None = None) -> Run:
    """Opens a run folder or a certificate. `target` picks one of the two proofs of a `largest` run."""
    return Run(path, target)


def _faces(boards: ArrayLike) -> NDArray[np.int64]:
    given = np.asarray(boards)
    if given.ndim < 2 or 0 in given.shape[-2:]:
        raise ValueError(f"boards have the shape (n, rows, columns) or (rows, columns), not {given.shape}")
    if given.dtype.kind not in "iuf":
        raise ValueError(f"boards hold numbers, not {given.dtype}")
    # The compiled module steps through an array in whole items, which a field of a packed record is not.
    with np.errstate(invalid="ignore"):
        faces: NDArray[np.int64] = np.require(given, np.int64, ["C_CONTIGUOUS", "ALIGNED"])
    if given.dtype.kind == "f" and not np.array_equal(faces, given):
        raise ValueError("boards hold whole numbers, with 0 for an empty cell")
    return faces
