"""Each export checks its best actions against `predict`. These tests check the rest."""

import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import DummyVecEnv, VecFrameStack, VecNormalize

import gdgym
from gdgym.envs.actions import ActionLayout
from gdgym.envs.observations import ObservationLayout
from gdgym.errors import GdgymError
from gdgym.learn.model_file import ModelFile
from gdgym.learn.noise import draw_noise
from gdgym.spec import BehaviorSpec, Branch, Observation

RAYS, GRID = Observation(name="rays", shape=(3,)), Observation(name="grid", shape=(2, 2))
EYE = Observation(name="eye", shape=(3, 36, 40), dtype="uint8")
DEEP = Observation(name="deep", shape=(40, 38, 36), dtype="uint8")
MOVE = Branch(name="move", kind="continuous", size=2)
PACE = Branch(name="pace", kind="discrete", size=3)
ROWS = 4000


class Spaces(gymnasium.Env):
    """The spaces of a behaviour, with no game."""

    def __init__(self, observations=(RAYS, GRID), actions=(MOVE,), levels=None):
        self.behavior = BehaviorSpec(
            name="hero", observations=observations, actions=actions, period=8
        )
        self.observations = ObservationLayout(self.behavior)
        self.actions = ActionLayout(self.behavior, levels)
        self.observation_space, self.action_space = self.observations.space, self.actions.space


def trained(algorithm, env, policy="MlpPolicy", normalized=None, **settings):
    """Its weights and statistics are far enough from their first values for a mistake to show."""
    env = DummyVecEnv([lambda single=env: single])
    if normalized is not None:
        env = VecNormalize(env, clip_obs=1.5, norm_obs_keys=normalized or None)
        for own in env.obs_rms.values() if normalized else [env.obs_rms]:
            own.update(np.random.default_rng(0).normal(1, 3, (5, *own.mean.shape)))
    if algorithm in (SAC, TD3, DDPG, DQN):
        settings["buffer_size"] = 1
    model = algorithm(policy, env, device="cpu", **settings)
    torch.manual_seed(0)
    with torch.no_grad():
        for weights in model.policy.parameters():
            weights += torch.randn_like(weights) * 0.5 / weights[0].numel() ** 0.5
    return model


@pytest.mark.parametrize(
    ("algorithm", "env", "settings"),
    [
        (PPO, Spaces(), {"normalized": []}),
        (A2C, Spaces(actions=[PACE]), {"policy_kwargs": {"activation_fn": torch.nn.SiLU}}),
        (PPO, Spaces(actions=[PACE, MOVE], levels=5), {"normalized": []}),
        (PPO, Spaces(levels=2), {"policy_kwargs": {"activation_fn": torch.nn.ELU}}),
        (SAC, Spaces(), {"policy_kwargs": {"activation_fn": torch.nn.LeakyReLU, "net_arch": [8]}}),
    ],
)
def test_the_file_samples_as_the_model_does(tmp_path, algorithm, env, settings):
    model = trained(algorithm, env, **settings)
    file = ModelFile.open(gdgym.export_sb3(model, tmp_path / "é/hero.onnx", sample=True))
    assert file.card.sample and file.card.behavior == env.behavior
    columns = [np.full((ROWS, entry.size), 0.7, "f4") for entry in env.behavior.observations]
    seen = env.observations.pack(columns)
    if normalizer := model.get_vec_normalize_env():
        seen = normalizer.normalize_obs(seen)
    expected = env.actions.encode(model.predict(seen)[0], ROWS)
    noise = draw_noise(env.behavior, ROWS, np.random.default_rng(0))
    found, _ = file.decide(columns, np.ones((ROWS, env.behavior.mask_width)), noise[:, :0], noise)
    assert expected.std(axis=0).min() > 0.2
    for limit in (-0.9, -0.4, 0.1, 0.6, 1.5):
        assert (found < limit).mean(0) == pytest.approx((expected < limit).mean(0), abs=0.04)


@pytest.mark.parametrize(
    ("algorithm", "env", "policy", "normalized"),
    [
        (TD3, Spaces(), "MlpPolicy", []),
        (DDPG, Spaces(), "MlpPolicy", None),
        (DQN, Spaces(actions=[PACE]), "MlpPolicy", []),
        (PPO, Spaces([EYE]), "CnnPolicy", None),
        (PPO, Spaces([DEEP]), "CnnPolicy", None),
        (PPO, Spaces([RAYS, EYE, GRID]), "MultiInputPolicy", ["rays"]),
    ],
)
def test_the_file_takes_the_models_best_action(tmp_path, algorithm, env, policy, normalized):
    model = trained(algorithm, env, policy, normalized)
    file = ModelFile.open(gdgym.export_sb3(model, tmp_path / "hero.onnx"))
    random = np.random.default_rng(1)
    columns = [
        random.uniform(0, 255 if entry.is_image else 2, (8, entry.size)).astype(entry.dtype)
        for entry in env.behavior.observations
    ]
    seen = env.observations.pack(columns)
    if normalizer := model.get_vec_normalize_env():
        seen = normalizer.normalize_obs(seen)
    noise = draw_noise(env.behavior, 8, None)
    found, _ = file.decide(columns, np.ones((8, env.behavior.mask_width)), noise[:, :0], noise)
    assert found == pytest.approx(
        model.predict(seen, deterministic=True)[0].reshape(8, -1), abs=1e-3
    )


class Doubled(FlattenExtractor):
    def forward(self, observations):
        return 2 * observations


class Contrary(ActorCriticPolicy):
    def _predict(self, observation, deterministic=False):
        return -super()._predict(observation, deterministic)


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"use_sde": True}, "gSDE"),
        ({"policy_kwargs": {"features_extractor_class": Doubled}}, "extractor Doubled"),
        ({"policy_kwargs": {"activation_fn": torch.nn.Softsign}}, "Softsign"),
        ({"policy": Contrary}, r"unlike the model's own predict"),
    ],
)
def test_what_cannot_be_written_is_refused(tmp_path, settings, problem):
    with pytest.raises(GdgymError, match=problem):
        gdgym.export_sb3(trained(PPO, Spaces(), **settings), tmp_path / "hero.onnx")
    assert not list(tmp_path.iterdir())


def test_a_loaded_model_needs_its_own_environment(tmp_path):
    trained(PPO, Spaces()).save(tmp_path / "model")
    model, path = PPO.load(tmp_path / "model", device="cpu"), tmp_path / "hero.onnx"
    for env, problem in [
        (None, "env="),
        (Spaces([RAYS]), "observes"),
        (Spaces(actions=[PACE]), "acts in"),
        (VecFrameStack(DummyVecEnv([Spaces]), 2), "VecFrameStack"),
        (gymnasium.wrappers.NormalizeObservation(Spaces()), "ObservationWrapper"),
    ]:
        with pytest.raises(GdgymError, match=problem):
            gdgym.export_sb3(model, path, env)
    assert gdgym.export_sb3(model, path, Spaces()).is_file()
