import numpy as np
import pytest
from drawings import draw

from gdgym.mapf.validate import InvalidPlanError, Verdict, validate

ROOM = "... ..#"


def check(rows, goals=None, sequential=False, starts=None, room=ROOM):
    instance = draw(room, starts or rows[0], goals or rows[-1])
    return validate(instance, np.array(rows, np.int32), sequential)


def test_cost_is_the_time_of_the_last_arrival():
    # One arrives at 1, leaves, and is back at 3. One arrives at 2. One never moves.
    rows = [[0, 3, 2], [1, 3, 2], [0, 4, 2], [1, 4, 2], [1, 4, 2]]
    assert check(rows) == Verdict(solved=True, sum_of_costs=5, makespan=3)


def test_a_goal_that_was_left_is_not_reached():
    assert check([[0], [1], [2]], goals=[1]) == Verdict(solved=False, sum_of_costs=2, makespan=2)


@pytest.mark.parametrize(
    ("rows", "fault"),
    [
        ([[0, 4], [0, 5]], "time 1, agent 1 is in a wall"),
        ([[0], [1], [-1]], "time 2, agent 0 is off the map"),
        ([[3], [6]], "off the map"),
        ([[0], [2]], "jumped"),
        ([[0], [4]], "jumped"),
        ([[2], [3]], "jumped"),
        ([[0, 2], [1, 1]], "shares a cell"),
        ([[0, 1], [1, 1]], "shares a cell"),
        ([[3, 0, 1], [3, 1, 0]], "agent 1 has swapped"),
    ],
)
def test_each_fault_is_caught(rows, fault):
    with pytest.raises(InvalidPlanError, match=fault):
        check(rows)


def test_a_plan_must_begin_on_every_start():
    with pytest.raises(InvalidPlanError, match="agent 1 is not on its start"):
        check([[0, 1]], starts=[0, 2])
    with pytest.raises(InvalidPlanError, match="shape"):
        check([[0]], starts=[0, 2])


def test_only_simultaneous_moves_may_rotate():
    rows = [[0, 1, 4, 3], [1, 4, 3, 0]]
    assert check(rows).solved
    with pytest.raises(InvalidPlanError, match="rotated"):
        check(rows, sequential=True)


@pytest.mark.parametrize("length", [2, 15, 16, 17])
def test_sequential_moves_may_queue(length):
    rows = [list(range(length)), list(range(1, length + 1))]
    assert check(rows, sequential=True, room="." * 18).sum_of_costs == length
