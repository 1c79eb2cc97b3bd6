import copy
import multiprocessing
import pickle
import shutil

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import solve2048


def play(env, seed, choose):
    """The last info, and the sums of the rewards and of the regrets."""
    board, info = env.reset(seed=seed)
    rewards, regrets, is_over = 0.0, 0.0, False
    while not is_over:
        board, reward, is_over, _, info = env.step(choose(board, info))
        rewards, regrets = rewards + reward, regrets + info.get("regret", np.nan)
    return info, rewards, regrets


def test_gymnasiums_checker_passes(run, recorded):
    for settings in [
        {},
        {"board": "1x6", "target": 16, "spawn_sequence": [2, 4], "loss": "board-full"},
        {"formation": "L3", "target": 64},
        {"run": run, "reward": "win"},
        {"run": recorded / "2x2-largest/not-always-16.cert"},
    ]:
        check_env(gymnasium.make("solve2048/Game-v0", **settings).unwrapped)


def test_best_play_has_no_regret_and_wins_as_often_as_the_odds_say():
    run, games = solve2048.odds(board="2x2", target=32), 1500
    env = solve2048.Env(run, reward="win")
    outcomes = [play(env, seed, lambda board, _: np.nanargmax(run.values(board))) for seed in range(games)]
    assert all(regret == 0 and reward == info["won"] for info, reward, regret in outcomes)
    exact, share = run.result["probability"], np.mean([reward for _, reward, _ in outcomes])
    assert abs(share - exact) < 4 * np.sqrt(exact * (1 - exact) / games)


def test_the_proved_adversary_beats_the_player_with_the_best_odds(run, recorded):
    env = solve2048.Env(recorded / "2x3-largest")
    info, points, regret = play(env, 0, lambda board, _: np.nanargmax(run.values(board)))
    assert (info["won"], points, regret) == (False, info["score"], 0)


def test_regrets_are_those_of_the_values_and_an_illegal_move_changes_nothing():
    start = [[2, 4, 8], [0, 0, 0]]
    run = solve2048.odds(from_=start, target=32)
    env = solve2048.Env(run, render_mode="ansi")
    env.reset()
    board, reward, is_over, _, info = env.step(solve2048.MOVES.index("up"))
    assert (board.tolist(), reward, is_over, info["illegal"], info["regret"]) == (start, 0, False, True, 0)
    assert info["regrets"].tolist() == [np.inf, np.inf, np.inf, 0]
    assert env.render() == "2 4 8\n. . ."
    board, *_, info = env.step(solve2048.MOVES.index("down"))
    values = run.values(board)
    assert info["regrets"].tolist() == np.nan_to_num(np.nanmax(values) - values, nan=np.inf).tolist()


def test_leaving_a_region_loses_and_its_lower_bounds_prove_no_regret():
    run = solve2048.odds(from_="16 8 . / . . 2", keep=8, target=32)
    env = solve2048.Env(run)
    env.reset()
    _, _, is_over, _, info = env.step(solve2048.MOVES.index("down"))
    assert (is_over, info["won"], "regret" in info) == (True, False, False)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_from_the_same_moment(duplicate, run, recorded):
    for settings in [
        {"board": "3x3", "spawn_sequence": [2, 4], "target": 64},
        {"formation": "0xff00ff", "from_": "0x12ff21ff", "target": 64},
        {"run": run},
        {"run": recorded / "2x3-largest"},
    ]:
        env = solve2048.Env(**settings)
        env.reset(seed=3)
        for action in (0, 0, 3, 0):
            env.step(action)
        twin = duplicate(env)
        # The second game shows that the seeds of later games are the same too.
        steps = [[*map(each.step, [3, 0, 1, 2] * 3), each.reset(), each.step(0)] for each in (env, twin)]
        assert data_equivalence(*steps, exact=True), settings


def test_a_pickle_whose_run_has_changed_is_refused():
    env = solve2048.Env(solve2048.odds(from_="2 . / . 2", target=16, out="run"))
    pickled = pickle.dumps(env)
    shutil.rmtree("run")
    solve2048.odds(from_="4 . / . 2", target=16, out="run")
    with pytest.raises(ValueError, match="its run has changed"):
        pickle.loads(pickled)


def first_board(path):
    return solve2048.Env(path).reset()[0].tolist()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_opens_a_certificate_that_its_parent_has_opened(recorded):
    expected = first_board(recorded / "3x3-largest")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        # The limit only turns a hang into a failure.
        assert pool.apply_async(first_board, [recorded / "3x3-largest"]).get(60) == expected


def test_the_image_that_training_libraries_ask_for_shows_the_tiles():
    env = gymnasium.make(
        "solve2048/Game-v0", render_mode="rgb_array", from_="2 . 65536 / 4 2 .", target=2**17
    )
    env.reset()
    image = env.render()
    assert (image.shape, image.dtype) == ((160, 240, 3), np.uint8)
    cells = [cell.tobytes() for row in np.vsplit(image, 2) for cell in np.hsplit(row, 3)]
    assert [cells.index(cell) for cell in cells] == [0, 1, 2, 3, 0, 1]


def test_what_makes_no_environment_is_refused(run, recorded):
    for settings, message in [
        ({"run": run, "target": 8}, "a run brings its own rules"),
        ({"run": recorded / "2x2-largest/always-8.cert"}, "has no adversary"),
        ({"player": "left,right"}, "the agent chooses"),
        ({"board": "9x9"}, "2 to 25 cells"),
        ({"reward": "tile"}, "reward"),
    ]:
        with pytest.raises(ValueError, match=message):
            solve2048.Env(**settings)
    with pytest.raises(ValueError, match="an action is 0 to 3"):
        solve2048.Env().step(-1)
