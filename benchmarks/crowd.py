"""What a crowd costs on each physics tick of a game, with a 21-64-64-2 policy at period 8."""

import subprocess
import tempfile
from pathlib import Path

from report import Report

from gdgym.engine.find import find_godot
from gdgym.engine.game import HEADLESS
from gdgym.engine.importing import import_if_needed
from gdgym.engine.staging import stage_example
from gdgym.learn.export import export_policy
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec, Branch, Observation

SPEC = BehaviorSpec(
    name="member",
    observations=(Observation(name="observe", shape=(21,)),),
    actions=(Branch(name="move", kind="continuous", size=2),),
    period=8,
)


def main() -> None:
    godot, project = find_godot(), stage_example("ball_chase")
    import_if_needed(godot, project)

    def milliseconds(*arguments: object) -> float:
        script = Path(__file__).resolve().with_suffix(".gd")
        command = [godot, *HEADLESS, "--no-header", "--path", project, "-s", script, "--"]
        return float(subprocess.check_output([*command, *map(str, arguments)]))

    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "member.onnx")
        model.write_bytes(export_policy(Policy(SPEC, NetworkSettings(), 0), sample=True))
        whole = {count: milliseconds(count, model) for count in (100, 1000, 10_000)}
        without = milliseconds(1000)
    for count, cost in whole.items():
        report.figure(f"{count:,} agents, the whole tick", f"{cost:.2f} ms")
    report.at_most("1,000 agents, the tick less that with no model, ms", whole[1000] - without, 2)
    report.at_most(
        "cost per agent at 10,000 over that at 1,000", whole[10_000] / whole[1000] / 10, 1.5
    )
    report.finish()


if __name__ == "__main__":
    main()
