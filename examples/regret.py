"""Measures a simple agent on 2x3 against exact values: `python examples/regret.py`."""

import solve2048

GAMES = 1000
PREFERENCES = [solve2048.MOVES.index(move) for move in ("left", "up", "right", "down")]

run = solve2048.odds(board="2x3", target=32)
env = solve2048.Env(run)
wins, regret = 0, 0.0
for game in range(GAMES):
    board, info = env.reset(seed=game)
    over = False
    while not over:
        action = next(action for action in PREFERENCES if info["action_mask"][action])
        board, reward, over, _, info = env.step(action)
        regret += info["regret"]
    wins += info["won"]

print(f"Best play reaches 32 with probability {run.result['probability']:.6f}.")
print(f"In a sample of {GAMES} games, the agent gave up {regret / GAMES:.2f} of that a game, and won {wins}.")
