"""torch, onnxruntime and RLModel agree, and a wrong export never replaces a file."""

import numpy as np
import onnx
import pytest
import torch

from gdgym.errors import GdgymError
from gdgym.learn import export
from gdgym.learn.model_file import ModelFile
from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import Policy
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec
from inference.runtime import Case, Runtime

MOVE = {"name": "move", "kind": "continuous", "size": 2}
PICK = {"name": "pick", "kind": "discrete", "size": 5}
ROWS = 20


def make_policy(actions, **network):
    observations = [{"name": "a", "shape": [6]}, {"name": "é b", "shape": [31]}]
    spec = BehaviorSpec(name="p", observations=observations, actions=actions, period=4)
    policy = Policy(spec, NetworkSettings(**network), seed=0)
    generator = torch.Generator().manual_seed(0)
    with torch.no_grad():
        for weights in policy.parameters():
            weights += 0.05 * torch.randn(weights.shape, generator=generator)
    policy.encoder.normalizer.update(3 + 2 * torch.randn(100, 37, generator=generator))
    return policy


@pytest.mark.parametrize(
    ("actions", "network"),
    [
        ([MOVE], {}),
        ([PICK], {"activation": "tanh", "hidden": [33]}),
        ([PICK, MOVE, PICK | {"name": "again"}], {"memory": 12}),
        ([MOVE], {"memory": 9, "memory_type": "lstm"}),
    ],
    ids=["continuous", "discrete", "mixed with memory", "lstm"],
)
def test_all_three_runtimes_agree(godot, tmp_path, actions, network):
    policy, random = make_policy(actions, **network), np.random.default_rng(1)
    spec, content = policy.spec, export.export_policy(policy, sample=True)
    onnx.checker.check_model(content, full_check=True)
    inputs = {
        "obs_a": random.normal(3, 2, (ROWS, 6)).astype("f4"),
        "obs_é b": random.normal(3, 2, (ROWS, 31)).astype("f4"),
        "mask": np.tile([0, 1, 1, 0, 1], (ROWS, spec.mask_width // 5)).astype("u1"),
        "memory": random.uniform(-1, 1, (ROWS, policy.state_size)).astype("f4"),
        "noise": draw_noise(spec, ROWS, random),
    }
    a, b, *rest = inputs.values()
    expected = policy.decide([a, b], *rest)
    actions, states = ModelFile(content, "").decide([a, b], *rest)
    np.testing.assert_allclose(actions, expected.actions, rtol=0, atol=1e-5)
    np.testing.assert_allclose(states, expected.states, rtol=0, atol=1e-5)

    rows = [{name: array[row] for name, array in inputs.items()} for row in range(ROWS)]
    outputs = Runtime(godot, tmp_path).run({"": Case(content, rows)})[""].outputs
    np.testing.assert_allclose([o["action"] for o in outputs], expected.actions, rtol=0, atol=1e-5)
    states = [output.get("next_memory", []) for output in outputs]
    np.testing.assert_allclose(states, expected.states, rtol=0, atol=1e-5)


def test_an_export_that_differs_from_torch_is_refused(monkeypatch):
    monkeypatch.setattr(export, "OBSERVATION_LIMIT", 0.5)
    with pytest.raises(GdgymError, match="differs from the trained policy"):
        export.export_policy(make_policy([MOVE]), sample=True)


def test_sampling_follows_the_probabilities_that_the_learner_uses():
    policy, rows = make_policy([PICK, MOVE]), 40_000
    same = [np.ones((rows, size), "f4") for size in (6, 31)]
    masks = np.tile(np.array([1, 0, 1, 1, 1], "u1"), (rows, 1))
    noise = draw_noise(policy.spec, rows, np.random.default_rng(0))
    decision = policy.decide(same, masks, np.zeros((rows, 0), "f4"), noise)

    features, _ = policy.features([torch.from_numpy(a[:1, None]) for a in same], torch.zeros(1, 0))
    outputs = policy.outputs(features)[0, 0].detach()
    choice = torch.distributions.Categorical(probs=outputs[:5].softmax(0) * torch.tensor(masks[0]))
    move = torch.distributions.Normal(outputs[5:], policy.distribution.log_std.detach().exp())
    taken = torch.from_numpy(decision.proposed)
    log_probs = choice.log_prob(taken[:, 0]) + move.log_prob(taken[:, 1:]).sum(1)
    np.testing.assert_allclose(decision.log_probs, log_probs, atol=1e-4)
    np.testing.assert_allclose(np.bincount(taken[:, 0].int()) / rows, choice.probs, atol=0.01)
    np.testing.assert_allclose(taken[:, 1:].std(0), move.stddev, atol=0.01)
    entropy = policy.distribution.discrete_entropy(outputs, torch.from_numpy(masks[0])).item()
    assert entropy == pytest.approx(choice.entropy().item(), abs=1e-4)
    assert policy.distribution.continuous_entropy().item() == pytest.approx(
        move.entropy().sum().item()
    )
