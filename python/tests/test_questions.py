import json
import os
import signal
import threading

import numpy as np
import pytest

import solve2048

# Far too long to finish, so that a test can stop it whenever it likes.
# With no time limit it would be refused.
ENDLESS = {"board": "2x6", "target": 2048, "threads": 1, "time_limit": 600, "out": "long"}


def test_each_question_answers_as_the_command_does(command):
    for name, settings, field in [
        ("odds", {"board": "2x2", "target": 16}, "probability"),
        ("verdict", {"board": "2x2", "target": 16}, "verdict"),
        ("count", {"board": "2x2"}, "states"),
        ("limits", {"board": "2x2", "target": 16}, "fewest_moves"),
    ]:
        run = getattr(solve2048, name)(**settings)
        flags = [f"--{key}={value}" for key, value in settings.items()]
        assert run.result[field] == command(name, *flags, f"--out={name}")[field]
        assert (
            run.result
            == json.loads((run.path / "result.json").read_text())
            == solve2048.open(run.path).result
        )


def test_keywords_take_python_values():
    start = np.array([[2, 0], [0, 4]])
    rules = solve2048.odds(from_=start, spawn={2: 3, 4: 1}, target=np.int64(16), grow=None).result["rules"]
    assert (rules["from"], rules["spawn"], rules["target"]) == ("2 . / . 4", "2:0.75,4:0.25", 16)
    result = solve2048.verdict(
        board="1x4", spawn_sequence=[2, 4], player=("left", "right"), largest=True
    ).result
    assert (result["rules"]["spawn-sequence"], result["rules"]["player"]) == ("2,4", "left,right")
    assert "guaranteed_tile" in result


def test_a_bad_request_names_its_cause(run):
    with pytest.raises(ValueError, match="did you mean `board`"):
        solve2048.odds(bord="2x2")
    with pytest.raises(ValueError, match="target: 100 is not a power of two"):
        solve2048.verdict(board="2x2", target=100)
    with pytest.raises(ValueError, match="holds another run"):
        solve2048.odds(board="2x2", target=8, out=run.path)
    with pytest.raises(ValueError, match="which has no values"):
        solve2048.count(board="2x2").values([[2, 0], [0, 2]])
    with pytest.raises(FileNotFoundError):
        solve2048.open("nowhere")
    with pytest.raises(ValueError, match=r"has no result\.json"):
        solve2048.open(".")


def test_ctrl_c_saves_the_work_and_raises():
    # A shell starts its background jobs with Ctrl-C ignored, and Python then installs no handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    seen = []

    def interrupt_soon(progress):
        if not seen:
            threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        seen.append(progress)

    with pytest.raises(KeyboardInterrupt):
        solve2048.odds(**ENDLESS, progress=interrupt_soon)
    assert seen[0].task in str(seen[0])
    assert solve2048.open("long").result["stopped"] == "it was interrupted"

    # With no function to call, nothing but the module's own check can see the signal.
    threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        solve2048.odds(**ENDLESS, quiet=True)


def test_a_limit_returns_an_unfinished_run_and_progress_is_shown(capfd):
    result = solve2048.odds(**ENDLESS | {"time_limit": 2.5}).result
    # On a busy machine the reason goes on to say that no work could be saved.
    reason = result["stopped"].removesuffix(" before any new work could be saved")
    assert (result["finished"], reason) == (False, "the time limit was reached")
    assert " boards" in capfd.readouterr().err


def test_an_exception_from_progress_stops_the_work():
    with pytest.raises(ZeroDivisionError):
        solve2048.odds(**ENDLESS, progress=lambda _: 1 / 0)
