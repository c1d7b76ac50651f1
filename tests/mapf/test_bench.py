import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil
import pytest

from gdgym.mapf.bench import run, trial
from gdgym.mapf.bench.data import Folder, Generated
from gdgym.mapf.bench.protocol import CELLS, Cell
from gdgym.mapf.grid import UNREACHABLE, distances_to, neighbours_of
from gdgym.mapf.planners.pibt import pibt
from gdgym.mapf.solvers import Solver

PRIMAL = Path(__file__).parents[3] / "shared/data/primal"
SMALL = ("--sizes", 10, "--densities", 0, 0.1, "--teams", 4, "--out", "out")


@pytest.fixture
def no_plots(monkeypatch):
    monkeypatch.setattr(run, "draw_plots", lambda *_: {})


@pytest.fixture
def bench(cli):
    return lambda *options: cli("mapf", "bench", "--jobs", 1, *SMALL, *options, "--json")


@pytest.fixture
def solve_with(monkeypatch):
    def use(plan):
        monkeypatch.setattr(trial, "open_solver", contextmanager(lambda _: iter([Solver(plan)])))

    return use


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
    assert [Cell(80, 0, agents).instances("primal") for agents in (128, 256)] == [10, 3]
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
    bench, data, no_plots, solve_with, makespan, success, length
):
    solve_with(
        lambda world, *rest: np.array([world.starts] * (makespan - 3) + [*pibt(world, *rest)])
    )
    score = bench(data, "--solver", "lacam").json["solvers"]["lacam"]
    assert (score["success"]["all"], score["path_length"]["all"]) == (success, length)


def test_an_invalid_plan_fails(bench, data, no_plots, solve_with):
    solve_with(lambda instance, *_: np.array([instance.starts, instance.goals]))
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


def test_a_policy_is_known_by_its_content_and_has_no_time_limit(bench, no_plots, solve_with):
    given = []
    solve_with(lambda instance, limits, seed: given.append(limits) or pibt(instance, limits, seed))
    ran = []
    for name, content in [("a.onnx", b"1"), ("b.onnx", b"1"), ("a.onnx", b"2")]:
        Path(name).write_bytes(content)
        ran.append(bench("--solver", "primal", "--model", name).json["ran"])
    assert ran == [20, 0, 20]
    assert {(limits.seconds, limits.steps) for limits in given} == {(np.inf, 255)}
    shared = Path(bench("--solver", "lacam").json["report"]).read_text().split("both solve")[1]
    assert shared.split("##")[0].count("| 6  ") == 2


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
