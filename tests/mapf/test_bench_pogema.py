import gzip
import json
from pathlib import Path

import numpy as np
import pytest
from benching import solve_with
from drawings import draw

from gdgym.mapf.bench.pogema_rules import pogema_cost

MAPS = '"lanes": |-\n  ....\n  ####\n  ....\n'
LANES = {"map_name": "lanes", "starts": [[0, 0], [2, 0]], "goals": [[0, 3], [2, 2]]}
HEAD_ON = {"map_name": "lanes", "starts": [[0, 0], [0, 3]], "goals": [[0, 3], [0, 0]]}
ALONE = {"map_name": "lanes", "starts": [[2, 3]], "goals": [[2, 2]]}


def write_set(*lines, maps=MAPS):
    Path("data").mkdir(exist_ok=True)
    Path("data/toy.maps.yaml").write_text(maps)
    text = "".join(json.dumps(line) + "\n" for line in lines)
    Path("data/toy.instances.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


@pytest.fixture
def bench(cli):
    command = "mapf", "bench", "data", "--solver", "lacam", "--jobs", 1, "--out", "out", "--json"
    return lambda *options: cli(*command, *options)


@pytest.mark.parametrize(
    ("path", "cost"),
    [
        ([0, 1, 2], 2),
        ([2], 1),
        ([1, 2, 1, 2, 2], 3),
        ([0, 1], 128),
        ([0] * 126 + [1, 2], 127),
        ([0] * 200 + [1, 2], 128),
        ([1] + [2] * 127 + [1], 1),
        ([1] + [2] * 126 + [1, 1], 128),
    ],
)
def test_an_agent_costs_what_pogema_charges(path, cost):
    assert pogema_cost(draw("...", path[:1], [2]), np.array(path)[:, None]) == cost


def test_unsolved_runs_count_beside_the_published_rows(bench):
    write_set(LANES, ALONE, HEAD_ON)
    Path("data/published_success.csv").write_text(
        "set,algorithm,agents,n,success_pct,mean_SoC_all_runs\ntoy,X,2,9,75,40.5\ntoy,X,1,9,99,2\n"
    )
    found = bench("--teams", 2).json
    ours = {"runs": 2, "success_pct": 50, "mean_sum_of_costs": (3 + 2 + 128 + 128) / 2}
    assert found["solvers"]["lacam"]["sets"] == {"toy": {"2": ours}}
    theirs = {"runs": 9, "success_pct": 75, "mean_sum_of_costs": 40.5}
    assert found["published"] == {"X": {"toy": {"2": theirs}}}
    report = Path(found["report"]).read_text().replace(" ", "")
    assert "|2|lacam|50.0|130.5|2|\n|2|X,published|75.0|40.5|9|" in report
    again = bench().json
    assert (again["ran"], again["solvers"]["lacam"]["sets"]["toy"]["2"]) == (1, ours)


@pytest.mark.parametrize(
    ("first", "success", "cost"),
    [([0] * 126 + [1, 2, 3], 100, 130), ([0] * 127 + [1, 2, 3], 0, 130), ([0, 3, 3], 0, 256)],
    ids=["128 steps", "129 steps", "a jump"],
)
def test_success_takes_a_valid_plan_of_at_most_128_steps(bench, monkeypatch, first, success, cost):
    write_set(LANES)
    second = [8, 9] + [10] * (len(first) - 2)
    solve_with(monkeypatch, lambda *_: np.array([first, second]).T)
    found = bench().json["solvers"]["lacam"]["sets"]["toy"]["2"]
    assert (found["success_pct"], found["mean_sum_of_costs"]) == (success, cost)


@pytest.mark.parametrize(
    ("line", "maps", "options", "error"),
    [
        (LANES, MAPS, ["--teams", 8], "no team of 8. Choose --teams from 2"),
        (LANES, MAPS, ["--sizes", 10], "no --sizes"),
        (LANES, MAPS + "  ..\n", [], "lanes is not a rectangle"),
        (LANES, "[", [], "toy.maps.yaml"),
        (LANES | {"map_name": "other"}, MAPS, [], "no map named other"),
        (ALONE | {"goals": [[1, 0]]}, MAPS, [], "not 1 distinct free cells"),
        (ALONE | {"goals": [[0, 0]]}, MAPS, [], "unreachable"),
        (ALONE | {"goals": [[0, 9]]}, MAPS, [], "Cannot read line 1"),
    ],
)
def test_mistakes_are_errors(bench, line, maps, options, error):
    write_set(line, maps=maps)
    assert error in bench(*options).error
