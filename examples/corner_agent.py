"""An agent for `solve2048 play RUN_DIR --agent "python3 examples/corner_agent.py"`. It needs no packages.

It keeps to the top left corner: of left, up, right and down it plays the first that is legal.
"""

import json
import sys
from itertools import pairwise


def can_slide(lines: list[list[int]]) -> bool:
    """Whether a tile can move, or merge, towards the start of its line."""
    return any(far and near in (0, far) for line in lines for near, far in pairwise(line))


for position in sys.stdin:
    rows = json.loads(position)
    columns = [list(column) for column in zip(*rows, strict=True)]
    moves = {
        "left": rows,
        "up": columns,
        "right": [row[::-1] for row in rows],
        "down": [column[::-1] for column in columns],
    }
    print(next(move for move, lines in moves.items() if can_slide(lines)), flush=True)
