"""Turns a user's own stable-baselines3 model into a model file like those of gdgym's runs."""

import inspect
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from stable_baselines3 import DQN, TD3
from stable_baselines3.common import vec_env
from stable_baselines3.common.base_class import BaseAlgorithm

from gdgym.envs.actions import ActionLayout
from gdgym.envs.observations import ObservationLayout
from gdgym.errors import GdgymError
from gdgym.learn.export import CHECK_ROWS, random_masks
from gdgym.learn.graph import Graph
from gdgym.learn.model_file import METADATA_KEY, ModelCard, ModelFile
from gdgym.learn.noise import draw_noise
from gdgym.learn.sb3_choice import write_choice
from gdgym.learn.sb3_network import (
    Values,
    cannot_export,
    write_network,
    write_normalizer,
    write_observations,
)
from gdgym.spec import BehaviorSpec

TOLERANCE = 1e-3
MAX_TIES = 1
"""Rows that may differ, since rounding can decide between two equally good choices."""
KNOWN_WRAPPERS = (
    vec_env.VecCheckNan,
    vec_env.VecMonitor,
    vec_env.VecNormalize,
    vec_env.VecTransposeImage,
)


def export_model(model: BaseAlgorithm, env: vec_env.VecEnv | None, sample: bool) -> bytes:
    """The file's content, once onnxruntime has given the same actions from it as `predict` does."""
    if model.use_sde:
        raise cannot_export("gSDE", "Train it with use_sde=False.")
    if sample and isinstance(model, DQN | TD3):  # DDPG is a TD3.
        raise GdgymError(f"{type(model).__name__} has no distribution to sample. Leave sample out.")
    spec, normalizer = _read_environment(env or model.get_env())
    normalizer = normalizer or model.get_vec_normalize_env()
    observations, actions = ObservationLayout(spec), _action_layout(spec, model.action_space)
    graph = Graph()
    values = write_observations(graph, spec, observations.space)
    if normalizer:
        values = write_normalizer(graph, normalizer, values)
    values = _write_transposes(graph, values, observations.space, model.observation_space)
    write_choice(graph, actions, write_network(graph, model.policy, values))
    card = ModelCard(behavior=spec, sample=sample)
    content = graph.to_bytes({METADATA_KEY: card.model_dump_json(exclude={"behavior": {"labels"}})})
    _check(model, normalizer, actions, ModelFile(content, "The export"))
    return content


def _read_environment(env: Any) -> tuple[BehaviorSpec, vec_env.VecNormalize | None]:
    remedy = "If it changes neither observations nor actions, give env= without it."
    normalizer = None
    while isinstance(env, vec_env.VecEnvWrapper):
        if not isinstance(env, KNOWN_WRAPPERS):
            raise cannot_export(
                f"the wrapper {type(env).__name__}",
                f"{remedy} To stack frames, set stacked_observations on the agent.",
            )
        normalizer = env if isinstance(env, vec_env.VecNormalize) else normalizer
        env = env.venv
    if isinstance(env, gymnasium.Env):
        env = vec_env.DummyVecEnv([lambda single=env: single])  # type: ignore[misc]
    try:
        spec = env.get_attr("behavior", 0)[0]
    except AttributeError:
        raise GdgymError(
            "The export needs the gdgym.VecEnv or gdgym.Env that the model was trained on, with "
            "its VecNormalize if it had one. Give it as env=."
        ) from None
    for kind in (gymnasium.ObservationWrapper, gymnasium.ActionWrapper):
        if env.env_is_wrapped(kind, 0)[0]:
            raise cannot_export(f"an {kind.__name__}", remedy)
    return spec, normalizer


def _action_layout(spec: BehaviorSpec, space: spaces.Space[Any]) -> ActionLayout:
    """Finds the `levels` that the model was trained with."""
    values, levels = spec.noise_width - spec.mask_width, None
    if values and isinstance(space, spaces.Discrete | spaces.MultiDiscrete):
        levels = max((spaces.flatdim(space) - spec.mask_width) // values, 2)
    layout = ActionLayout(spec, levels)
    if layout.space != space:
        raise _other_space("acts in", space, layout.space)
    return layout


def _write_transposes(graph: Graph, values: Values, given: Any, wanted: Any) -> Values:
    """The library takes an image with more channels than rows to have its channels last."""
    shapes, wanted_shapes = _shapes(given), _shapes(wanted)
    if shapes.keys() != wanted_shapes.keys():
        raise _other_space("observes", wanted, given)
    values = dict(values)
    for key, shape in shapes.items():
        if shape != wanted_shapes[key]:
            if len(shape) != 3 or (shape[2], *shape[:2]) != wanted_shapes[key]:
                raise _other_space("observes", wanted, given)
            values[key] = graph.apply("Transpose", values[key], perm=[0, 3, 1, 2])
    return values


def _shapes(space: Any) -> dict[str | None, tuple[int, ...]]:
    parts: Any = space.spaces if isinstance(space, spaces.Dict) else {None: space}
    return {key: part.shape for key, part in parts.items()}


def _other_space(verb: str, own: spaces.Space[Any], given: spaces.Space[Any]) -> GdgymError:
    return GdgymError(
        f"The model {verb} {own}, but the agent {verb} {given}. Give the environment that it was "
        "trained on as env=."
    )


def _check(
    model: Any, normalizer: vec_env.VecNormalize | None, actions: ActionLayout, file: ModelFile
) -> None:
    spec, random = actions.spec, np.random.default_rng(0)
    columns = _typical_observations(spec, normalizer, random)
    observed = ObservationLayout(spec).pack(columns)
    if normalizer:
        observed = normalizer.normalize_obs(observed)
    masks, options = np.ones((CHECK_ROWS, spec.mask_width), np.uint8), {}
    if "action_masks" in inspect.signature(model.predict).parameters:
        masks = random_masks(spec, random)
        options = {"action_masks": actions.flat_mask(masks)}
    expected = actions.encode(model.predict(observed, deterministic=True, **options)[0], CHECK_ROWS)
    no_memory = np.zeros((CHECK_ROWS, 0), np.float32)
    found, _ = file.decide(columns, masks, no_memory, draw_noise(spec, CHECK_ROWS, None))
    differing = np.count_nonzero(~(np.abs(found - expected).max(axis=1) <= TOLERANCE))
    if differing > (MAX_TIES if actions.has_choices else 0):
        raise GdgymError(
            f"The export acts unlike the model's own predict() for {differing} of {CHECK_ROWS} "
            "observations, so no file was written. A policy class that changes how actions are "
            "worked out cannot be exported."
        )


def _typical_observations(
    spec: BehaviorSpec, normalizer: vec_env.VecNormalize | None, random: np.random.Generator
) -> list[np.ndarray]:
    layout = ObservationLayout(spec)
    drawn = layout.pack([random.standard_normal(blank.shape) for blank in layout.blank(CHECK_ROWS)])
    drawn = normalizer.unnormalize_obs(drawn) if normalizer else drawn
    columns, at = [], 0
    for entry in spec.observations:
        if entry.is_image:
            columns.append(random.integers(0, 256, (CHECK_ROWS, entry.size), np.uint8))
        else:
            own = drawn[entry.name] if isinstance(drawn, dict) else drawn[:, at : at + entry.size]
            columns.append(own)
            at += entry.size
    return columns
