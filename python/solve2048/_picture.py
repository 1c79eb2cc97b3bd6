"""A board as an image, for Gymnasium's `rgb_array` mode. It needs no library for graphics or fonts."""

import colorsys

import numpy as np
from numpy.typing import NDArray

_CELL_PIXELS = 80
_MARGIN_PIXELS = 4
_FRAME = (187, 173, 160)
_EMPTY = (205, 193, 180)
_INK = (17, 17, 17)
# The digits 0 to 9, each three dots wide and followed by a blank column.
_FONT = (
    "### .#. ### ### #.# ### ### ### ### ### ",
    "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# ",
    "#.# .#. ### ### ### ### ### ..# ### ### ",
    "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# ",
    "### ### ### ### ..# ### ### ..# ### ### ",
)
_DIGITS = np.hsplit(np.array([[dot == "#" for dot in row] for row in _FONT]), 10)
_LARGEST_DOT_PIXELS = 6


def picture(board: NDArray[np.int64]) -> NDArray[np.uint8]:
    """Its shape is `(height, width, 3)`."""
    return np.vstack([np.hstack([_cell(int(face)) for face in row]) for row in board])


def _cell(face: int) -> NDArray[np.uint8]:
    cell = np.full((_CELL_PIXELS, _CELL_PIXELS, 3), _FRAME, np.uint8)
    tile = cell[_MARGIN_PIXELS:-_MARGIN_PIXELS, _MARGIN_PIXELS:-_MARGIN_PIXELS]
    tile[:] = _colour(face) if face else _EMPTY
    if face:
        dots = np.hstack([_DIGITS[int(digit)] for digit in str(face)])[:, :-1]
        dot_pixels = min(_LARGEST_DOT_PIXELS, (len(tile) - _MARGIN_PIXELS) // dots.shape[1])
        ink = dots.repeat(dot_pixels, axis=0).repeat(dot_pixels, axis=1)
        top, left = ((len(tile) - side) // 2 for side in ink.shape)
        tile[top : top + ink.shape[0], left : left + ink.shape[1]][ink] = _INK
    return cell


def _colour(face: int) -> list[int]:
    """From pale yellow through red to purple, as in the report."""
    level = face.bit_length() - 1
    shares = colorsys.hls_to_rgb((52 - 7 * level) / 360 % 1, max(0.93 - 0.026 * level, 0.5), 0.85)
    return [round(255 * share) for share in shares]
