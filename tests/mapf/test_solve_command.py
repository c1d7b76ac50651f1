import pytest
from drawings import draw, write_files

from gdgym.mapf.solver_names import POLICIES, SOLVERS

BEND = draw("... ##. ...", [0], [6])
CORRIDOR = draw("....", [0, 3], [3, 0])


@pytest.fixture
def solve(cli, tmp_path):
    def solve(instance, solver, *options):
        files = write_files(tmp_path, instance)
        agents = "--agents", instance.agents
        return cli("mapf", "solve", *files, *agents, "--solver", solver, "--json", *options)

    return solve


@pytest.mark.parametrize("solver", sorted(set(SOLVERS) - {*POLICIES, "orca"}))
def test_paths_are_by_agent_then_time_then_x_and_y(solve, solver):
    found = solve(BEND, solver, "--max-steps", 6).json
    assert found["paths"] == [[[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2]]]
    assert (found["solved"], found["sum_of_costs"], found["makespan"]) == (True, 6, 6)


@pytest.mark.parametrize(
    ("instance", "solver", "options", "reason"),
    [
        (BEND, "lacam", ["--max-steps", 5], "takes 6 steps, and the limit is 5"),
        (BEND, "pibt", ["--max-steps", 5], "after 5 steps, 1 of 1 are off their goals"),
        (CORRIDOR, "lacam", [], "there is no plan"),
        (CORRIDOR, "orca", ["--seconds", 0.02, "--max-steps", 10**6], "time limit of 0.02 s"),
        (CORRIDOR, "pibt", ["--megabytes", 1, "--max-steps", 10**6], "needs more than 1 MB"),
    ],
)
def test_unsolved_is_no_error_and_says_why(solve, instance, solver, options, reason):
    found = solve(instance, solver, *options).json
    assert not found["solved"] and reason in found["reason"]


def test_a_long_plan_counts_unless_a_limit_is_given(solve):
    assert solve(draw("." * 1200, [0], [1199]), "lacam").json["makespan"] == 1199


def test_mistakes_are_errors(solve, capsys):
    assert "line 2: the start (1, 0) is in a wall" in solve(draw(".#", [1], [0]), "pibt").error
    assert "only for --solver odrm" in solve(BEND, "cbs", "--inflation", 2).error
    assert "only for --solver primal or guided" in solve(BEND, "shield", "--model", "a").error
    assert "is not a model file" in solve(BEND, "primal", "--model", "none.onnx").error
    with pytest.raises(SystemExit):
        solve(BEND, "pibt", "--seconds", "nan")
    assert "nan is not a number from" in capsys.readouterr().err
