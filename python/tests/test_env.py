import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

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


def test_leaving_a_region_loses_all_that_the_position_was_worth():
    run = solve2048.odds(from_="16 8 . / . . 2", keep=8, target=32)
    env = solve2048.Env(run)
    board, _ = env.reset()
    _, _, is_over, _, info = env.step(solve2048.MOVES.index("down"))
    assert (is_over, info["won"], info["regret"]) == (True, False, np.nanmax(run.values(board)))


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
