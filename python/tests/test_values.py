import multiprocessing

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import solve2048


@pytest.fixture
def exported(run):
    rows = run.export("all.npz")
    with np.load("all.npz") as archive:
        assert archive["boards"].shape == (rows, 2, 3)
        return archive["boards"], archive["values"]


def as_array(position):
    return [[0 if face == "." else int(face) for face in row.split()] for row in position.split("/")]


def test_python_export_and_best_agree(run, exported, command):
    boards, values = exported
    assert_array_equal(run.values(boards), values)
    with open("boards.txt", "w") as file:
        file.writelines(f"{board.tolist()}\n" for board in boards)
    rows = command("best", run.path, "--batch", "boards.txt")["rows"]
    assert_array_equal([[row["moves"].get(move, np.nan) for move in solve2048.MOVES] for row in rows], values)


def test_a_review_has_the_same_values(run, command):
    env = solve2048.Env(run)
    _, info = env.reset(seed=1)
    regrets = []
    while info["action_mask"].any():
        *_, info = env.step(info["action_mask"].argmax())
        regrets.append(info["regret"])
    env.save("game.json")
    review = run.review("game.json")
    assert review == command("review", run.path, "game.json")
    assert [move["best_value"] - move["value"] for move in review["moves"]] == regrets
    for move in review["moves"]:
        assert run.values(as_array(move["position"]))[solve2048.MOVES.index(move["played"])] == move["value"]


def test_any_layout_and_kind_of_number_is_read(run, exported):
    boards, values = exported
    assert_array_equal(run.values(boards[::-3, :, ::-1]), values[::-3, [1, 0, 2, 3]])
    assert_array_equal(run.values(np.asfortranarray(boards, np.float32)), values)
    assert_array_equal(run.values(boards[:6].astype(">u2").reshape(3, 2, 2, 3)), values[:6].reshape(3, 2, 4))
    for tag in ("u1", "i4"):
        records = np.zeros(len(boards), [("board", "i8", (2, 3)), ("tag", tag)])
        records["board"] = boards
        assert_array_equal(run.values(records["board"]), values)
    assert run.values(boards[:0]).shape == (0, 4)
    assert np.isnan(run.values(np.zeros((2, 3)))).all()


@pytest.mark.parametrize(
    ("boards", "message"),
    [
        ([[2, 4], [0, 0], [0, 0]], "a board is 3x2, but the run is for 2x3"),
        ([2, 4, 0, 0, 0, 0], "boards have the shape"),
        (
            [[[2, 0, 0], [0, 0, 0]], [[2, 0, 0], [0, 3, 0]]],
            r"board 1, cell \(1, 1\): 3 is not a power of two",
        ),
        ([[1, 2, 0], [0, 0, 0]], "not exponents"),
        ([[-2, 0, 0], [0, 0, 0]], "-2 is negative"),
        ([[2.5, 0, 0], [0, 0, 0]], "whole numbers"),
        ([[np.nan, 2, 0], [0, 0, 0]], "whole numbers"),
        ([["2", "0", "0"], ["0", "0", "0"]], "hold numbers"),
    ],
)
def test_what_is_no_board_is_refused(run, boards, message):
    with pytest.raises(ValueError, match=message):
        run.values(boards)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_can_look_values_up(run, exported):
    boards = np.tile(exported[0], (3, 1, 1))
    expected = run.values(boards)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        for count in (10, len(boards)):
            assert_array_equal(pool.apply_async(run.values, [boards[:count]]).get(60), expected[:count])


def test_a_formation_takes_real_tiles_for_its_large_ones():
    run = solve2048.odds(board="2x3", formation="000ff0", target=16)
    values = run.values([[[0, 2, 2], [a, b, 2]] for a, b in [(32768, 32768), (128, 64), (64, 64), (8, 4)]])
    assert_array_equal(values[0], values[1])
    assert values[0, 0] > 0
    assert np.isnan(values[2:]).all()


def test_a_proof_gives_verdicts_and_the_adversarys_spawn(run, recorded):
    proofs = solve2048.open(recorded / "2x3-largest")
    assert proofs.measure == "verdict"
    assert np.nanmax(proofs.values([[2, 0, 0], [0, 0, 2]])) == 1

    env = solve2048.Env(proofs)
    board, info = env.reset()
    while info["action_mask"].any():
        board, *_, info = env.step(info["action_mask"].argmax())
        cells = [(row, column, board[row, column]) for row, column in np.argwhere(board)]
        without = [
            np.where(np.arange(6).reshape(2, 3) == 3 * row + column, 0, board) for row, column, _ in cells
        ]
        assert any(
            proofs.spawn(afterstate) == spawn for afterstate, spawn in zip(without, cells, strict=True)
        )
    assert proofs.spawn([[16, 16, 0], [0, 0, 0]]) is None
    with pytest.raises(ValueError, match="no adversary"):
        run.spawn([[2, 0, 0], [0, 0, 0]])
