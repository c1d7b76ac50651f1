"""Learning from an expert, from masks and from labels. No scene here pays for the right action."""

import numpy as np
import onnxruntime
import pytest
import torch

from gdgym.learn.expert import Advice
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.runs.checkpoint import Checkpoint
from gdgym.runs.config import TrainConfig
from gdgym.runs.train import train
from gdgym.spec import BehaviorSpec

PUPIL = """
    var cue = 0
    func _declare_actions(actions):
        actions.discrete(&"pick", 3)
        actions.continuous(&"lean")
    func _begin_episode():
        cue = randi() % 2
    func _observe():
        return [cue]
    func _mask_actions(mask):
        if cue == 1:
            mask.forbid(&"pick", 2)
    func _add_training_labels(labels):
        labels.add(&"expert", PackedFloat32Array([cue + RLParams.get_int("off", 0), cue - 0.5]))
        labels.add(&"cued", PackedByteArray([cue]))
    func _act(action):
        count(&"exact", float(action.value(&"lean") == cue - 0.5))
        add_reward(float(action.value(&"lean") == cue - 0.5))
        end_episode()
"""
SHORT = {"engines": 1, "steps": 15_000, "sample": True, "learning": {"rollout_steps": 1024}}


@pytest.fixture(scope="module")
def pupils(project):
    return str(project.agents(PUPIL, count=64, decision_period=1, settle_ticks=0))


def outputs(folder):
    """The logits and the mean, for cue 0 and for cue 1."""
    inputs = {"obs_observe": [[0], [1]], "noise": np.zeros((2, 4)), "mask": np.ones((2, 3))}
    session = onnxruntime.InferenceSession(folder / "hero.onnx")
    return session.run(["distribution"], {k: np.float32(v) for k, v in inputs.items()})[0]


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_a_label_is_imitated_and_a_share_of_episodes_demonstrated(pupils, tmp_path, share):
    imitation = {"expert": "label", "demonstrations": share}
    summary = train(pupils, SHORT | {"imitation": imitation}, out=tmp_path)
    learned = outputs(tmp_path)
    assert learned[:, :3].argmax(1).tolist() == [0, 1]
    np.testing.assert_allclose(learned[:, 3], [-0.5, 0.5], atol=0.1)
    curves = Checkpoint.load(tmp_path / "checkpoint.safetensors").state.curves
    assert curves["per 1,000 steps/exact"][0][1] == pytest.approx(1000 * share, abs=30)
    # Only the expert hits the value exactly, and its returns are not the policy's.
    assert summary.behaviors["hero"].mean_return == (None if share == 1 else 0)


def test_an_expert_from_python_can_teach_by_reward_alone(pupils, tmp_path):
    class Briber:
        """Pays for an episode in which the cue was 1, and gives no advice."""

        def advise(self, block, messages, send):
            seen.append(block)
            advice = Advice.none(block)
            advice.bonus[: block.ended] = 5 * block.labels["cued"][: block.ended, 0]
            return advice

    seen = []
    settings = SHORT | {"imitation": {"expert": "briber"}}
    summary = train(pupils, settings, out=tmp_path, experts={"briber": lambda *_: Briber()})
    assert len({id(block) for block in seen}) == len(seen)
    assert sum(block.deciding for block in seen[:-1]) == summary.steps
    policy = restored(tmp_path)
    values = policy.value_normalizer.restore(policy.values(features(policy)))
    np.testing.assert_allclose(values.detach().ravel(), [0, 5], atol=0.5)
    assert summary.behaviors["hero"].mean_return == 0


def test_validity_and_labels_are_learned(pupils, tmp_path):
    losses = {"validity_coef": 1, "label_coefs": {"cued": 1}, "rollout_steps": 1024}
    train(pupils, SHORT | {"learning": losses}, out=tmp_path)
    assert (outputs(tmp_path)[:, :3] > 0).tolist() == [[True] * 3, [True, True, False]]
    policy = restored(tmp_path)
    predicted = policy.predict_label("cued", features(policy)).sigmoid().detach().ravel()
    np.testing.assert_allclose(predicted, [0, 1], atol=0.1)


def test_a_resumed_run_follows_the_scenes_labels(project, tmp_path):
    def scene(*labels):
        lines = "".join(f'\n    labels.add(&"{n}", PackedByteArray([{v}]))' for n, v in labels)
        body = PUPIL.partition("    func _add_training_labels")[0].replace("\n    ", "\n")
        source = f"{body}func _add_training_labels(labels):\n    pass{lines}"
        return str(
            project.agents(source, count=64, decision_period=1, max_episode_ticks=1, settle_ticks=0)
        )

    train(scene(), SHORT | {"steps": 1000}, out=tmp_path)
    predicting = {"steps": 3000, "learning": {"label_coefs": {"cued": 1}}}
    train(scene(("cued", "cue")), predicting, out=tmp_path, resume=True)
    moved = scene(("other", "1 - cue"), ("cued", "cue"))
    train(moved, {"steps": 20_000}, out=tmp_path, resume=True)
    policy = restored(tmp_path)
    assert (policy.predict_label("cued", features(policy)) > 0).ravel().tolist() == [False, True]


def test_a_behavior_amends_imitation_or_has_none():
    shared = {"expert": "pibt", "options": {"blame": 1}}
    own = {"a": {"coef": 2}, "b": {"expert": "label"}, "c": {"expert": "none"}}
    config = TrainConfig(imitation=shared, behaviors={k: {"imitation": v} for k, v in own.items()})
    a, b, c = (config.for_behavior(name).imitation for name in own)
    assert (a.expert, a.coef, a.options) == ("pibt", 2, {"blame": 1})
    assert (b.expert, b.options, c) == ("label", {}, None)


@pytest.mark.parametrize("in_16_bits", [False, True])
def test_a_block_in_which_nobody_decides_is_answered(in_16_bits):
    image = {"name": "eye", "shape": [1, 8, 8], "dtype": "uint8"}
    pick = {"name": "pick", "kind": "discrete", "size": 2}
    spec = BehaviorSpec(name="a", observations=[image], actions=[pick], period=1)
    policy = Policy(spec, NetworkSettings(shared=True), 0)
    policy.in_16_bits = in_16_bits
    empty = [np.zeros((0, 2), "u1"), np.zeros((0, 0), "f4"), np.zeros((0, 2), "f4")]
    assert policy.decide([np.zeros((0, 64), "u1")], *empty).actions.shape == (0, 1)


def restored(folder):
    checkpoint = Checkpoint.load(folder / "checkpoint.safetensors")
    policy = Policy(checkpoint.state.behaviors[0], TrainConfig().network, 0, ["cued"])
    policy.load_arrays(checkpoint.arrays["hero"], "policy/")
    return policy


def features(policy):
    return policy.features([torch.tensor([[[0.0]], [[1.0]]])], torch.zeros(2, 0))[0]


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ('[imitation]\nexpert = "labels"', 'no expert "labels". Did you mean "label"?'),
        ('[imitation]\nexpert = "pibt"', "is not the agent of the mapf scene"),
        ('[imitation]\nexpert = "label"\n[params]\noff = 5', "whose choices are 0 to 2"),
        ('[imitation]\nexpert = "label"\ndemonstration = 1', 'Did you mean "demonstrations"?'),
        ("[learning]\nlabel_coefs = { cue = 1 }", 'Did you mean "cued"?'),
        ("[learning]\nlabel_coefs = { expert = 1 }", "must be from 0 to 1"),
        ('[imitation]\nexpert = "label"\n[params]\noff = 1', "that the mask forbids"),
        ('[imitation]\nexpert = "label"\noptions = { a = 1 }', 'has no option "a"'),
        ("[imitation]\ncoef = 2", "Name an expert"),
        ("[network]\nskip = true", "skip needs shared = true"),
    ],
)
def test_a_mistake_in_the_settings_is_named(pupils, cli, tmp_path, config, words):
    (tmp_path / "bad.toml").write_text(f"engines = 1\nsteps = 3000\n{config}")
    assert words in cli("train", pupils, "--config", "bad.toml").error
