"""Decides which model file each policy plays."""

from collections.abc import Collection, Iterable
from pathlib import Path

from gdgym.errors import GdgymError
from gdgym.mapf.solver_names import POLICIES


def choose_models(given: Iterable[Path], solvers: Collection[str]) -> dict[str, Path]:
    """Each file goes to the policy that its metadata names. The others get the shipped one."""
    policies = [name for name in POLICIES if name in solvers]
    if not policies:
        return {}  # Planners need not wait for onnxruntime to load.
    from gdgym.learn.model_file import ModelFile
    from gdgym.mapf.policy_solver import shipped_model

    models: dict[str, Path] = {}
    for path in given:
        name = ModelFile.open(path).card.behavior.name
        if name not in policies:
            raise GdgymError(
                f'{path} is a model of "{name}", not of {" or ".join(policies)}. '
                "Name another model or another solver."
            )
        if name in models:
            raise GdgymError(f"{models[name]} and {path} are both models of {name}. Name one.")
        models[name] = path
    for name in policies:
        if not models.setdefault(name, shipped_model(name)).is_file():
            raise GdgymError(f"There is no {name} model at {models[name]}. Name one with --model.")
    return models
