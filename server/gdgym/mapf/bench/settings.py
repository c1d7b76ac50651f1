"""What a bench is asked to run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from gdgym.mapf.bench import protocol
from gdgym.mapf.instance import Limits
from gdgym.mapf.solver_names import SOLVERS
from gdgym.runs.folder import RUNS


@dataclass(frozen=True)
class BenchSettings:
    data: Path | None = None
    """None generates the instances."""
    solvers: Sequence[str] = SOLVERS
    models: Mapping[str, Path] = field(default_factory=dict)
    """One for each policy among the solvers."""
    godot: Path | None = None
    out: Path = RUNS / "mapf_bench"
    jobs: int | None = None
    seconds: float = protocol.SECONDS
    megabytes: int = Limits.megabytes
    inflation: float = protocol.INFLATION
    instances: int | None = None
    """In each cell. None follows the test's protocol."""
    sizes: Sequence[int] = ()
    densities: Sequence[float] = ()
    teams: Sequence[int] = ()
    """For these three, empty means all."""
    seed: int = 0
