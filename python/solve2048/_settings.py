"""Turns keyword arguments into the text that their flags would carry, so that the same code reads both."""

import json
import os
from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

StrPath: TypeAlias = str | os.PathLike[str]


def as_texts(settings: Mapping[str, object]) -> list[tuple[str, str]]:
    """A keyword that is `None` is left out. `from` is reserved in Python, and may be written `from_`."""
    given = {key.removesuffix("_"): value for key, value in settings.items() if value is not None}
    return [(key, _position(value) if key == "from" else _text(value)) for key, value in given.items()]


def _position(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(np.asarray(value).tolist())


def _text(value: object) -> str:
    if isinstance(value, Mapping):
        return ",".join(f"{tile}:{weight}" for tile, weight in value.items())
    if isinstance(value, list | tuple | np.ndarray):
        return ",".join(_text(item) for item in value)
    return str(value)
