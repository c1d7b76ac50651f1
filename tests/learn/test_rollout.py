"""Ragged trajectories, against plain loops."""

from itertools import pairwise

import numpy as np
import pytest

from gdgym.bridge.frames import Block
from gdgym.learn.memory import MemoryTable
from gdgym.learn.policy import Decision
from gdgym.learn.rollout import RolloutLog
from gdgym.spec import BehaviorSpec

SPEC = BehaviorSpec(
    name="a",
    observations=[{"name": "value", "shape": [1]}],
    actions=[{"name": "move", "kind": "continuous", "size": 1}],
    period=1,
)
GAMMA, LAMBDA = 0.9, 0.8


def block(ended, deciding):
    """Rows are (id, value, reward), and then terminated for those that ended."""
    ids, values, rewards = np.array([row[:3] for row in ended + deciding], "f4").T
    terminated = np.array([row[3] for row in ended], bool)
    none = np.zeros(len(ended), "f4")
    masks = np.zeros((len(deciding), 0), "u1")
    return Block(
        SPEC,
        len(ended),
        ids.astype("i4"),
        rewards,
        np.zeros(len(ids), "u1"),
        [values[:, None]],
        terminated,
        none,
        none,
        masks,
    )


def add(log, ended, deciding, act=True):
    zeros = np.zeros((len(deciding), 1), "f4")
    decision = Decision(zeros, zeros, zeros[:, 0], zeros[:, :0]) if act else None
    rows = len(ended + deciding)
    log.add(0, block(ended, deciding), np.zeros((rows, 0), "f4"), decision, np.ones(rows, bool))


def advantages_by_value(rollout):
    values = rollout.observations[0][:, 0]
    advantages = rollout.advantages(values, GAMMA, LAMBDA)
    return dict(zip(values[rollout.is_step], advantages[rollout.is_step], strict=True))


@pytest.mark.parametrize(("terminated", "expected"), [(True, 1 - 2), (False, 1 + GAMMA * 5 - 2)])
def test_only_truncation_bootstraps_and_from_the_last_observation(terminated, expected):
    log = RolloutLog()
    add(log, [], [(0, 2, 0)])
    add(log, [(0, 5, 1, terminated)], [(0, 100, 0)], act=False)
    assert advantages_by_value(log.take()) == {2: pytest.approx(expected)}


def test_a_decision_that_awaits_its_outcome_moves_to_the_next_rollout():
    log = RolloutLog()
    add(log, [], [(0, 1, 0), (1, 2, 0)])
    add(log, [], [(0, 3, 0)], act=False)
    assert advantages_by_value(log.take()).keys() == {1}
    add(log, [(1, 0, 7, True)], [(0, 3, 0)])
    assert advantages_by_value(log.take()) == {2: 7 - 2}


@pytest.mark.parametrize("seed", range(20))
def test_ragged_advantages_and_sequences_match_a_plain_loop(seed):
    random = np.random.default_rng(seed)
    log, episodes, running = RolloutLog(), [], {}
    values = iter(random.permutation(2000).astype("f4") / 100)
    for _ in range(80):
        ended, deciding = [], []
        for agent in random.permutation(5)[: random.integers(1, 6)].tolist():
            if agent in running and random.random() < 0.1:
                ended.append((agent, next(values), random.normal(), random.random() < 0.5))
                running.pop(agent).append(ended[-1])
            if agent not in running:
                episodes.append(running.setdefault(agent, []))
            deciding.append((agent, next(values), random.normal(), False))
            running[agent].append(deciding[-1])
        add(log, ended, deciding)

    expected = {}
    for episode in episodes:
        advantage = 0.0
        for now, then in reversed(list(pairwise(episode))):
            delta = then[2] + GAMMA * then[1] * (not then[3]) - now[1]
            expected[now[1]] = advantage = delta + GAMMA * LAMBDA * advantage
    rollout = log.take()
    assert advantages_by_value(rollout) == pytest.approx(expected, abs=1e-3)

    steps = [[row[1] for row in episode[:-1]] for episode in episodes]
    chunks = [run[at : at + 4] for run in steps for at in range(0, len(run), 4)]
    found = [
        rollout.observations[0][r[v], 0].tolist()
        for r, v in zip(*rollout.sequences(4), strict=True)
    ]
    assert sorted(found) == sorted(chunks)


def test_memory_follows_ids_and_is_cleared_by_an_end():
    table = MemoryTable(1)
    first = block([], [(0, 0, 0), (7, 0, 0)])
    assert table.recall(first).tolist() == [[0], [0]]
    table.store(first, np.array([[1], [2]], "f4"))
    second = block([(0, 0, 0, True)], [(7, 0, 0), (0, 0, 0)])
    assert table.recall(second).tolist() == [[1], [2], [0]]
