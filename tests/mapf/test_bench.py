import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from benching import solve_with, write_model

import gdgym
from gdgym.mapf import policy_solver
from gdgym.mapf.bench import primal_report
from gdgym.mapf.bench.data import Folder, Generated, content_hash
from gdgym.mapf.bench.protocol import CELLS, Cell
from gdgym.mapf.grid import UNREACHABLE, distances_to, neighbours_of
from gdgym.mapf.planners.pibt import pibt
from gdgym.mapf.solver_names import SCENE_SOLVERS, SOLVERS

PRIMAL = Path(__file__).parents[3] / "shared/data/primal"
SMALL = ("--sizes", 10, "--densities", 0, 0.1, "--teams", 4, "--out", "out")


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(primal_report, "draw_plots", lambda *_: {})


@pytest.fixture
def bench(cli):
    return lambda *options: cli("mapf", "bench", "--jobs", 1, *SMALL, *options, "--json")


@pytest.fixture
def data(tmp_path):
    """Four agents go three steps down the first four columns. A wall is at row 9, column 1."""
    walls = np.zeros(100, bool)
    walls[91] = True
    starts = np.array([[[0, column] for column in range(4)]] * 2, np.uint8)
    arrays = {
        "d0.1_n4_obstacles": np.array([np.packbits(walls)] * 2),
        "d0.1_n4_starts": starts,
        "d0.1_n4_goals": starts + np.array([3, 0], np.uint8),
    }
    np.savez(tmp_path / "size10.npz", **arrays)
    rates = "size,density,agents,primal_success_pct\n10,0.1,4,42\n10,0.1,8,7\n"
    (tmp_path / "published_success.csv").write_text(rates)
    return tmp_path


def test_the_protocol():
    assert len(CELLS) == 144
    steps = {10: 255, 20: 255, 40: 255, 80: 383, 160: 511}
    assert {cell.size: cell.max_steps for cell in CELLS} == steps
    for solver in SCENE_SOLVERS:
        assert [Cell(80, 0, agents).instances(solver) for agents in (128, 256)] == [10, 3]
    assert Cell(80, 0, 4).instances("lacam") == 3


def test_generated_instances_are_sound_and_seeded():
    cell = Cell(20, 0.3, 128)
    instances = Generated(1).instances(cell, 10)
    for instance in instances:
        assert len(set(instance.starts)) == len(set(instance.goals)) == 128
        assert not instance.walls.flat[[*instance.starts, *instance.goals]].any()
        distances = distances_to(neighbours_of(instance.walls), instance.goals)
        own = distances[np.arange(128), instance.starts]
        assert own.max() < UNREACHABLE and own.mean() > 5
    assert np.mean([instance.walls for instance in instances]) == pytest.approx(0.3, abs=0.02)
    assert np.array_equal(Generated(1).instances(cell, 1)[0].goals, instances[0].goals)
    assert not np.array_equal(Generated(2).instances(cell, 1)[0].goals, instances[0].goals)


def test_a_folder_is_reported_beside_its_published_rates(bench, data):
    instance = Folder(data).instances(Cell(10, 0.1, 4), 1)[0]
    assert instance.walls[9, 1] and instance.goals.tolist() == [30, 31, 32, 33]
    found = bench(data, "--solver", "pibt").json
    score = found["solvers"]["pibt"]
    assert score["success"] == {"0": None, "0.1": 100, "0.2": None, "0.3": None, "all": 100}
    assert (score["instances"], score["path_length"]["all"], found["published"]["all"]) == (
        2,
        1,
        42,
    )
    assert "| PRIMAL, published | -         | 42.0 " in Path(found["report"]).read_text()
    assert len(list(Path("out").glob("*.png"))) == 3


@pytest.mark.parametrize(("makespan", "success", "length"), [(255, 100, 85), (256, 0, None)])
def test_success_takes_fewer_than_256_steps(
    bench, data, no_plots, monkeypatch, makespan, success, length
):
    solve_with(
        monkeypatch,
        lambda world, *rest: np.array([world.starts] * (makespan - 3) + [*pibt(world, *rest)]),
    )
    score = bench(data, "--solver", "lacam").json["solvers"]["lacam"]
    assert (score["success"]["all"], score["path_length"]["all"]) == (success, length)


def test_an_invalid_plan_fails(bench, data, no_plots, monkeypatch):
    solve_with(monkeypatch, lambda instance, *_: np.array([instance.starts, instance.goals]))
    score = bench(data, "--solver", "lacam").json["solvers"]["lacam"]
    assert (score["success"]["all"], score["invalid"]) == (0, 2)


def test_a_run_resumes_past_a_torn_line(bench, no_plots):
    first = bench("--solver", "pibt").json
    assert (first["ran"], bench("--solver", "pibt").json["ran"]) == (6, 0)
    file = Path("out/results.jsonl")
    file.write_bytes(b"".join(file.read_bytes().splitlines(True)[:-1])[:-20])
    again = bench("--solver", "pibt").json
    assert (again["ran"], again["solvers"]) == (1, first["solvers"])
    assert bench("--solver", "pibt").json["ran"] == 0


def test_other_settings_are_never_mixed_in(bench, no_plots):
    bench("--solver", "pibt")
    for option in ("--seconds", "--megabytes", "--seed"):
        found = bench("--solver", "pibt", "--instances", 1, option, 9).json
        assert found["ran"] == found["solvers"]["pibt"]["instances"] == 2
    # The last pibt on these worlds is the one with other megabytes.
    assert bench("--solver", "lacam").json["solvers"]["pibt"]["setup"]["megabytes"] == 9


def test_a_policy_is_known_by_its_content(bench, no_plots, monkeypatch):
    solve_with(monkeypatch, pibt)
    ran = []
    for name, note in [("a.onnx", "1"), ("b.onnx", "1"), ("a.onnx", "2")]:
        model = write_model(name, "primal", note)
        ran.append(bench("--solver", "primal", "--model", model).json["ran"])
    assert ran == [20, 0, 20]
    shared = Path(bench("--solver", "lacam").json["report"]).read_text().split("both solve")[1]
    assert shared.split("##")[0].count("| 6  ") == 2


def test_each_model_goes_to_its_solver_and_the_scene_has_no_time_limit(bench, monkeypatch):
    given = []
    opened = solve_with(
        monkeypatch, lambda world, limits, seed: given.append(limits) or pibt(world, limits, seed)
    )
    guided, primal = write_model("a.onnx", "guided"), write_model("b.onnx", "primal")
    options = "--model", guided, "--model", primal, "--instances", 1
    found = bench("--solver", *SCENE_SOLVERS, *options).json["solvers"]
    models = {settings.name: settings.model and settings.model.name for settings in opened}
    assert models == {"primal": "b.onnx", "guided": "a.onnx", "shield": None}
    hashes = [found[name]["setup"]["model"] for name in SCENE_SOLVERS]
    assert hashes == [content_hash([primal]), content_hash([guided]), None]
    assert {(limits.seconds, limits.steps) for limits in given} == {(np.inf, 255)}


def test_wrong_models_and_teams_are_refused(bench, monkeypatch):
    model = "--model", write_model("a.onnx", "guided")
    assert 'of "guided", not of primal' in bench("--solver", "primal", *model).error
    assert "both models of guided" in bench("--solver", "guided", *model, *model).error
    monkeypatch.setattr(policy_solver, "MODELS", Path("none"))
    assert "no primal model" in bench("--solver", *SOLVERS, *model).error
    assert "no team of 24" in bench("--solver", "pibt", "--teams", 24).error


def write_results(solver, rows, **setup):
    """Rows are (cell, index, sum of costs or None), and the shortest distances add up to 100."""
    setup |= {"solver": solver, "data": "generated from seed 0", "seed": 0}
    setup["version"] = gdgym.__version__
    Path("out").mkdir(exist_ok=True)
    with Path("out/results.jsonl").open("a") as file:
        for cell, index, cost in rows:
            line = {"setup": setup, "cell": cell, "index": index, "solved": bool(cost)}
            costs = {"sum_of_costs": cost, "shortest": cost and 100, "makespan": cost and 30}
            print(json.dumps(line | costs | {"reason": None}), file=file)


def test_stored_lines_add_up_with_new_runs(bench, no_plots):
    write_results("pibt", [([10, 0.0, 4], 0, None)], seconds=2.0, megabytes=2048)
    found = bench("--solver", "pibt", "--densities", 0, "--instances", 2).json
    assert (found["ran"], found["solvers"]["pibt"]["success"]["0"]) == (3, 50)
    assert found["delay"] is None


def test_delay_is_totalled_where_both_solve(bench, no_plots):
    costs = [
        ([10, 0.0, 4], 0, 100, 100),
        ([10, 0.1, 4], 0, 110, 130),
        ([10, 0.1, 4], 1, 112, 110),
        ([10, 0.1, 16], 0, 138, 160),
        ([10, 0.1, 16], 1, None, 900),
        ([10, 0.1, 16], 2, 900, None),
    ]
    write_results("guided", [(cell, index, cost) for cell, index, cost, _ in costs])
    write_results("shield", [(cell, index, cost) for cell, index, _, cost in costs])
    found = bench("--solver", "pibt", "--instances", 1).json
    delay = found["delay"]
    totals = {"instances": 4, "guided": 60, "shield": 100, "reduction_pct": 40}
    assert delay["all"] == totals | {"guided_better": 2, "shield_better": 1}
    assert {k: v["reduction_pct"] for k, v in delay["by_density"].items()} == {"0": None, "0.1": 40}
    teams = [(k, v["guided"], v["shield"]) for k, v in delay["by_agents"].items()]
    assert teams == [("4", 22, 40), ("16", 38, 60)]
    assert "|Agents4|3|22|40|45.0|1|1|" in Path(found["report"]).read_text().replace(" ", "")


def test_workers_give_what_one_process_gives(bench, no_plots):
    alone = bench("--solver", "pibt").json["solvers"]
    assert bench("--solver", "pibt", "--jobs", 2, "--out", "two").json["solvers"] == alone


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_leaves_no_worker_and_keeps_the_results(tmp_path):
    command = [sys.executable, "-m", "gdgym", "mapf", "bench", "--solver", "lacam", "--jobs", "2"]
    options = ["--instances", "1", "--out", tmp_path]
    with subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True) as process:
        assert "trials" in process.stderr.readline()
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
        for each in (process, *workers):  # As a terminal does.
            each.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert len(workers) == 2 and not any(worker.is_running() for worker in workers)
    assert json.loads((tmp_path / "results.jsonl").read_text().splitlines()[1])["solved"]


def test_bad_data_is_refused(bench, data):
    assert "has no file such as size10.npz" in bench(data / "none", "--solver", "pibt").error
    (data / "size10.npz").write_bytes((data / "size10.npz").read_bytes()[:300])
    assert "Cannot read d0_n4" in bench(data, "--solver", "pibt").error


@pytest.mark.skipif(not PRIMAL.is_dir(), reason="needs PRIMAL's worlds in ../shared/data")
def test_the_published_data_has_every_cell():
    assert np.mean(list(Folder(PRIMAL).published().values())) == pytest.approx(64.9, abs=0.05)
    assert all(Folder(PRIMAL).instances(cell, 1)[0].agents == cell.agents for cell in CELLS)
