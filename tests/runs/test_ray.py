"""Training on Ray, which only ever runs on machines that have no route out."""

import json
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import gdgym
from gdgym.runs.checkpoint import Checkpoint
from machines import HEAD_ADDRESS, Machine, can_isolate
from waits import wait_until

pytestmark = pytest.mark.skipif(not can_isolate(), reason="needs Linux namespaces, as root")

QUICK = {"decision_period": 1, "settle_ticks": 0}
# Sees a cue, and is paid for repeating it a step later. It dawdles until a file exists.
RECALL = """
    var cue = 0
    var step = 0
    var prize = 0.0
    func _ready():
        prize = RLParams.get_float("prize", 0.0)
        if name == "Hero0":
            print("prize ", prize)
    func _declare_actions(actions):
        actions.discrete(&"pick", 2)
    func _begin_episode():
        cue = randi() % 2
        step = 0
    func _observe():
        return [cue * 2 - 1 if step == 0 else 0, step]
    func _add_training_labels(labels):
        labels.add(&"expert", PackedFloat32Array([cue]))
    func _act(action):
        if not FileAccess.file_exists("HURRY"):
            OS.delay_msec(1)
        step += 1
        if step == 2:
            add_reward(prize * int(action.choice(&"pick") == cue))
            end_episode()
"""
LESSONS = """
[network]
memory = 8
[imitation]
expert = "label"
[learning]
rollout_steps = 1024
[[curriculum]]
params = { prize = 1.0 }
until_progress = 0.7
[[curriculum]]
params = { prize = 2.0 }
"""


@pytest.fixture
def machine(tmp_path, monkeypatch, godot):
    """Makes one. They share a cache, which saves an import each."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GODOT", str(godot))  # It may be in the usual cache.
    monkeypatch.setenv("GDGYM_CACHE", str(tmp_path.parent / "cache of the nodes"))
    with ExitStack() as running:
        yield lambda: running.enter_context(Machine())


class Training:
    def __init__(self, machine, game, *options, address=HEAD_ADDRESS):
        with Path("err").open("w") as err:
            arguments = ["train", game, "--ray", address, "--out", "o", "--json", *options]
            self._process = machine.gdgym(*arguments, stderr=err)

    @property
    def trainer(self):
        return psutil.Process(self._process.pid).children()[0]

    @property
    def err(self):
        return Path("err").read_text()

    def wait_for(self, condition):
        wait_until(lambda: condition() or self._process.poll() is not None, 240)
        assert condition(), self.err

    def wait_for_steps(self):
        progress = Path("o/progress.json")

        def steps():
            return json.loads(progress.read_bytes())["steps"] if progress.exists() else 0

        before = steps()
        self.wait_for(lambda: steps() > before)

    def result(self):
        out = self._process.communicate()[0]
        assert "Traceback" not in self.err
        return json.loads(out)


def test_two_nodes_learn_and_finish_when_one_is_killed(project, machine, tmp_path):
    head, other = machine(), machine()
    head.start_head()
    other.join(head, 2)
    scene = project.agents(RECALL.replace("HURRY", str(tmp_path / "hurry")), 32, **QUICK)
    Path("c.toml").write_text(LESSONS)
    run = Training(head, scene, "--config", "c.toml", "--steps", "40k")
    run.wait_for_steps()
    assert len(head.processes("godot")) == len(other.processes("godot")) == 1
    other.kill()
    run.wait_for(lambda: "lost an engine on 10.77.0.2" in run.err)
    Path("hurry").touch()
    summary = run.result()
    assert summary["steps"] >= 40_000 and not summary["interrupted"]
    assert (summary["engine_restarts"], summary["policy_lag"], summary["lesson"]) == (1, 1, 2)
    assert summary["behaviors"]["hero"]["mean_return"] > 1.8
    assert summary["behaviors"]["hero"]["trial_returns"].keys() == {"sampled", "best"}
    assert "prize 2" in Path("o/engine_logs/engine_1.log").read_text()
    wait_until(lambda: not head.processes("godot"))


def test_a_dead_worker_is_replaced_and_a_killed_trainer_leaves_no_engine(machine):
    head, other = machine(), machine()
    head.start_head(cpus=0)
    other.join(head, 2)
    Path("c.toml").write_text("arenas = 16\n[self_play]\nlatest_share = 0")
    run = Training(head, "tic_tac_toe", "--config", "c.toml", "--steps", "100M")
    run.wait_for_steps()
    assert json.loads(Path("o/progress.json").read_bytes())["gauges"]["Elo"] != 1200
    (first,) = other.processes("godot")
    first.parent().kill()
    run.wait_for(lambda: other.processes("godot") not in ([], [first]))
    run.wait_for_steps()
    run.trainer.kill()
    wait_until(lambda: not other.processes("godot"))


def test_mistakes_are_one_clear_error(project, machine, tmp_path):
    head, other = machine(), machine()
    assert "Cannot reach Ray at 10.77.0.1:6379" in Training(head, "ball_chase").result()["error"]
    assert "Cannot join Ray" in Training(head, "ball_chase", address="auto").result()["error"]

    head.start_head()
    scene = project.agents("func _act(_action):\n    get_node_or_null('none').free()", **QUICK)
    remote = Training(head, scene).result()["error"]
    assert remote == json.loads(head.gdgym("train", scene, "--json").communicate()[0])["error"]

    Path("old/gdgym").mkdir(parents=True)
    Path("old/gdgym/__init__.py").write_text('__version__ = "0.0.1"')
    other.variables["PYTHONPATH"] = str(tmp_path / "old")
    other.join(head, 2)
    error = Training(head, "ball_chase").result()["error"]
    assert f"10.77.0.2: It has gdgym 0.0.1, and the trainer has {gdgym.__version__}." in error


def test_losing_every_node_ends_the_run_saved(project, machine):
    head, other = machine(), machine()
    head.start_head(cpus=0)
    other.join(head, 2)
    run = Training(head, project.agents(count=32, **QUICK), "--steps", "100M")
    run.wait_for_steps()
    other.kill()
    error = run.result()["error"]
    assert "No node of the cluster is left" in error and "The training so far is in o." in error
    assert Checkpoint.load(Path("o/checkpoint.safetensors")).state.steps > 0


def test_a_local_ray_keeps_to_loopback_and_saves_when_terminated(project, machine):
    here = machine()
    here.run("ip", "link", "add", "name", "lan", "up", "type", "bridge")
    here.run("ip", "address", "add", "10.77.0.1/24", "dev", "lan")
    scene = project.agents(count=32, **QUICK)
    run = Training(here, scene, "--steps", "100M", "--engines", 1, address="local")
    run.wait_for_steps()
    sockets = here.start("ss", "-Hltnp").communicate()[0].splitlines()
    assert sockets and all("127.0.0.1" in line.split()[3] for line in sockets), sockets
    run.trainer.terminate()
    assert run.result()["interrupted"]
    assert Checkpoint.load(Path("o/checkpoint.safetensors")).state.steps > 0
    wait_until(lambda: not any(map(here.processes, ["godot", "ray", "gcs", "python"])))
