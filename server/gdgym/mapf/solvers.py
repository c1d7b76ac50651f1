"""Every solver by name, each timed and its plan validated the same way."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from gdgym.mapf.instance import Instance, Limits, Paths
from gdgym.mapf.planners.cbs import cbs
from gdgym.mapf.planners.lacam import lacam
from gdgym.mapf.planners.odrm import odrm
from gdgym.mapf.planners.orca import orca
from gdgym.mapf.planners.pibt import pibt
from gdgym.mapf.planners.warm_up import WARM_UP, WARM_UP_LIMITS
from gdgym.mapf.solver_names import PRIMAL, SCENE_SOLVERS
from gdgym.mapf.validate import Verdict, validate

Plan = Callable[[Instance, Limits, int], Paths | None]
"""Takes a seed last."""


@dataclass(frozen=True)
class SolverSettings:
    name: str
    inflation: float = 1.0
    """For odrm."""
    model: Path | None = None
    """For a policy. None is the shipped one."""
    godot: Path | None = None


@dataclass(frozen=True, eq=False)
class Outcome:
    paths: Paths | None
    """As far as the solver got. None if it has nothing to show."""
    verdict: Verdict | None
    seconds: float
    reason: str | None
    """Why it is not solved."""

    @property
    def solved(self) -> bool:
        return self.reason is None


@dataclass(frozen=True)
class Solver:
    plan: Plan
    sequential: bool = False

    def solve(
        self, instance: Instance, limits: Limits, seed: int = 0, max_makespan: int | None = None
    ) -> Outcome:
        """Raises InvalidPlanError if the solver broke a rule."""
        started = time.perf_counter()
        paths = self.plan(instance, limits, seed)
        seconds = time.perf_counter() - started
        verdict = None if paths is None else validate(instance, paths, self.sequential)
        reason = None
        if verdict and verdict.solved:
            if max_makespan is not None and verdict.makespan > max_makespan:
                reason = f"the plan takes {verdict.makespan} steps, and the limit is {max_makespan}"
        elif paths is not None and len(paths) > limits.steps:
            away = (paths[-1] != instance.goals).sum()
            reason = f"after {limits.steps} steps, {away} of {instance.agents} are off their goals"
        elif seconds >= limits.seconds:
            reason = f"the time limit of {limits.seconds:g} s ran out"
        else:
            reason = f"the solver needs more than {limits.megabytes} MB"
            if paths is None:
                reason = f"there is no plan, or {reason}"
        return Outcome(paths, verdict, seconds, reason)


@contextmanager
def open_solver(settings: SolverSettings) -> Iterator[Solver]:
    """Starts the engine or compiles the planner, so that neither counts as solving."""
    if settings.name in SCENE_SOLVERS:
        from gdgym.mapf.policy_solver import PolicySolver

        with PolicySolver(settings.name, settings.model, settings.godot) as policy:
            policy.solve(WARM_UP, WARM_UP_LIMITS, 0)
            yield Solver(policy.solve, sequential=settings.name == PRIMAL)
        return
    planners: dict[str, Plan] = {
        "odrm": lambda instance, limits, _: odrm(instance, limits, settings.inflation),
        "cbs": lambda instance, limits, _: cbs(instance, limits),
        "pibt": pibt,
        "lacam": lacam,
        "orca": orca,
    }
    planners[settings.name](WARM_UP, WARM_UP_LIMITS, 0)
    yield Solver(planners[settings.name])
