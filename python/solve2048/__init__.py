"""Exact answers about the game 2048.

>>> import solve2048
>>> run = solve2048.odds(board="2x3", target=64, out="run")
>>> run.result["probability"]
>>> run.values([[2, 4, 8], [0, 0, 2]])
>>> env = solve2048.Env(run)
"""

from ._env import Env
from ._progress import Progress
from ._questions import count, limits, odds, verdict
from ._run import MOVES, Run, open

__all__ = ["MOVES", "Env", "Progress", "Run", "count", "limits", "odds", "open", "verdict"]
