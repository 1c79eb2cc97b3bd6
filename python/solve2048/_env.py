"""The game as a Gymnasium environment."""

import operator
from typing import Any, Literal, SupportsIndex

import gymnasium
import numpy as np
from numpy.typing import NDArray

from . import _native
from ._picture import picture
from ._run import MOVES, Run
from ._settings import StrPath, as_texts

# Far above any tile that a game can make in practice.
_LARGEST_FACE = 2**62
_RENDER_MODES = ["ansi", "rgb_array"]


class Env(gymnasium.Env[NDArray[np.int64], SupportsIndex]):
    """An observation is the board in face values, and an action is an index into `MOVES`.

    With a run of `odds` the tiles are random, and with a run of `not-always` they are the proved adversary's.
    Without a run, keywords give the rules, such as `board="3x3"` and `target=512`.

    The reward is the points of the move's merges, or with `reward="win"` 1 for reaching the target. An
    illegal move changes nothing. `info` has:

    - `action_mask`: 1 for each legal move
    - `score`, `won`
    - `regrets`: how much less each move is now worth than the best, with infinity for an illegal one
    - `regret`: that of the move just made
    - `illegal`: whether that move was illegal

    The regrets are there only if a run settles them all, and the last two only after a step.

    A deep copy or a pickle goes on from the same moment, and gets the same tiles for the same moves.
    """

    metadata = {"render_modes": _RENDER_MODES, "render_fps": 4}  # noqa: RUF012 (Gymnasium declares it so)

    def __init__(
        self,
        run: Run | StrPath | None = None,
        *,
        reward: Literal["score", "win"] = "score",
        render_mode: str | None = None,
        **rules: object,
    ) -> None:
        if run is not None and rules:
            raise ValueError(f"{', '.join(rules)}: a run brings its own rules")
        if reward not in ("score", "win"):
            raise ValueError(f"reward: give 'score' or 'win', not {reward!r}")
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"render_mode: give 'ansi', 'rgb_array' or None, not {render_mode!r}")
        table = None if run is None else (run if isinstance(run, Run) else Run(run))._opponent
        self._game = _native.Game(table, as_texts(rules))
        self._rewards_points = reward == "score"
        self._regrets = self._game.regrets()
        self.render_mode = render_mode
        self.action_space = gymnasium.spaces.Discrete(len(MOVES))
        self.observation_space = gymnasium.spaces.Box(0, _LARGEST_FACE, self._game.board().shape, np.int64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[np.int64], dict[str, Any]]:
        super().reset(seed=seed)
        self._game.restart(int(self.np_random.integers(2**63)))
        return self._observe()

    def step(self, action: SupportsIndex) -> tuple[NDArray[np.int64], float, bool, bool, dict[str, Any]]:
        game, regrets, index = self._game, self._regrets, operator.index(action)
        if not 0 <= index < len(MOVES):
            raise ValueError(f"an action is 0 to 3, for {', '.join(MOVES)}, not {index}")
        score = game.score()
        is_legal = game.press(index)
        board, info = self._observe()
        info["illegal"] = not is_legal
        if regrets is not None:
            info["regret"] = regrets[index] if is_legal else 0.0
        reward = game.score() - score if self._rewards_points else is_legal and game.is_won()
        return board, float(reward), game.is_over(), False, info

    def render(self) -> Any:
        if self.render_mode == "rgb_array":
            return picture(self._game.board())
        return self._game.text() if self.render_mode == "ansi" else None

    def save(self, path: StrPath) -> None:
        """Saves the game so far, for `solve2048 show` and `review`."""
        self._game.save(path)

    def _observe(self) -> tuple[NDArray[np.int64], dict[str, Any]]:
        game = self._game
        info = {"action_mask": np.array(game.legal(), np.int8), "score": game.score(), "won": game.is_won()}
        self._regrets = game.regrets()
        if self._regrets is not None:
            info["regrets"] = np.array(self._regrets)
        return game.board(), info


gymnasium.register("solve2048/Game-v0", entry_point="solve2048:Env")
