"""Ball Chase on Ray beside plain training, and where scaling ends. Run it on an idle machine.

It needs Linux, as root: Ray runs in a network namespace with no route out.
"""

import argparse
import json
import pickle
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from report import Report

from gdgym.engine.game import prepare_game
from gdgym.runs.cluster.merging import merge_harvests
from gdgym.runs.cluster.shares import MIN_STEPS_PER_AGENT
from gdgym.runs.cluster.worker import weights_of
from gdgym.runs.config import TrainConfig
from gdgym.runs.crew import LocalCrew
from gdgym.runs.engines import start_engines
from gdgym.runs.policies import use_one_core
from gdgym.runs.run import Run

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from machines import Machine

ROLLOUT = 16_384
ROUNDS = 5
# What a job costs the trainer's process, there and back, for actors that do nothing.
ROUND_TRIP = """
import time
from gdgym.runs.cluster.connection import connected
class Echo:
    def echo(self):
        pass
with connected("local"):
    import ray
    actor = ray.remote(Echo).remote()
    ray.get(actor.echo.remote())
    began = time.process_time()
    for _ in range(1000):
        ray.get(ray.wait([actor.echo.remote()])[0])
    used = time.process_time() - began
print(used / 1000)
"""


def rate(machine: Machine, steps: int, *options: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        arguments = ["train", "ball_chase", "--steps", steps, "--out", out, "--json", *options]
        printed, err = machine.gdgym(*arguments).communicate()
    return json.loads(printed).get("steps_per_second") or sys.exit(err)


def processor_seconds(work: Callable[[], object]) -> float:
    """For one call, of this process and its engine together."""

    def used() -> float:
        children = psutil.Process().children(recursive=True)
        return time.process_time() + sum(sum(child.cpu_times()[:2]) for child in children)

    work()
    began = used()
    for _ in range(ROUNDS):
        work()
    return (used() - began) / ROUNDS


def estimate(report: Report, job: float) -> None:
    use_one_core()
    config = TrainConfig.model_validate({"engines": 1, "learning": {"rollout_steps": ROLLOUT}})
    with (
        tempfile.TemporaryDirectory() as board,
        start_engines(prepare_game("ball_chase"), config, 0, 0) as engines,
    ):
        crew = LocalCrew(engines, config, {}, 0)
        scenes, specs = crew.survey()
        run = Run(config, Path(board), None, scenes, specs)
        crew.begin(0, 0)
        play = processor_seconds(lambda: crew.collect(ROLLOUT, [])) / ROLLOUT
        harvest = crew.collect(ROLLOUT, [])
        sent = pickle.dumps(harvest)
        update = processor_seconds(lambda: run.learn(merge_harvests([pickle.loads(sent)]), 0))
    agents = sum(scenes[0].agents.values())
    report.figure("playing a step, engine and policy", f"{play * 1e6:.1f} µs")
    report.figure(f"an update of {ROLLOUT:,} steps", f"{update * 1e3:.0f} ms")
    report.figure("a job, to the trainer", f"{job * 1e3:.2f} ms")
    report.figure("sent for a step", f"{len(sent) / harvest.steps:.0f} bytes")
    report.figure("weights", f"{len(pickle.dumps(weights_of(run.policies))) / 1e3:.0f} kB")
    report.figure("engines that fill the learner", f"{play * ROLLOUT / update:.1f}")
    for slowness in (1, 10, 100):
        for cores in (2, 16, 256):
            playing = min(cores - 1, ROLLOUT // MIN_STEPS_PER_AGENT["ppo"] // agents * slowness)
            # Engines play while the learner works, so the slower of the two sets the pace.
            playing_seconds, learning_seconds = slowness * play * ROLLOUT, update + playing * job
            seconds = max(playing_seconds / playing, learning_seconds)
            if cores == 2:  # They share both cores.
                seconds = (playing_seconds + learning_seconds) / 2
            name = f"estimate: {cores} cores, steps {slowness} times as dear"
            report.figure(name, f"{ROLLOUT / seconds:,.0f} steps/s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1_000_000, help="for each of the two runs")
    args = parser.parse_args()

    report = Report()
    with Machine() as machine:
        plain, on_ray = rate(machine, args.steps), rate(machine, args.steps, "--ray", "local")
        job = float(machine.start(sys.executable, "-c", ROUND_TRIP).communicate()[0])
    report.figure("plain", f"{plain:,.0f} steps/s")
    report.figure("--ray local", f"{on_ray:,.0f} steps/s")
    report.at_least("Ray's rate over the plain rate", on_ray / plain, 0.7)
    estimate(report, job)
    report.finish()


if __name__ == "__main__":
    main()
