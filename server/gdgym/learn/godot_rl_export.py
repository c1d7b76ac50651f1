"""A copy of a policy in the layout that godot-rl's addon loads. docs/file-formats.md gives it."""

import torch

from gdgym.learn.export import write_network
from gdgym.learn.graph import Graph
from gdgym.learn.model_file import LAYOUT_KEY
from gdgym.learn.policy import Policy

STATE_INPUT = "state_ins"
OUTPUT = "output"
STATE_OUTPUT = "state_outs"


def obstacle(policy: Policy) -> str | None:
    """Why that addon cannot run the policy, if it cannot."""
    if policy.memory:
        return "it carries no memory from one decision to the next"
    for entry in policy.spec.observations:
        if entry.dtype != "float32":
            return f'it gives a model only lists of numbers, which "{entry.name}" is not'
        if entry.name in (STATE_INPUT, OUTPUT, STATE_OUTPUT):
            return f'it needs the name of the observation "{entry.name}" for itself'
    return None


def needs(policy: Policy) -> list[str]:
    """What older versions of that addon cannot do. They would run the policy wrongly."""
    spec = policy.spec
    found = ["reads logits (its sync.gd has largest_logit)"] if spec.mask_width else []
    if [entry.name for entry in spec.observations] != ["obs"]:
        found.append('feeds a model every observation, and not only "obs"')
    return found


def export_for_godot_rl(policy: Policy) -> bytes:
    """For a policy with no `obstacle`."""
    graph = Graph()
    observations = [graph.input(entry.name, [entry.size]) for entry in policy.spec.observations]
    state = graph.input(STATE_INPUT, [])
    weight, bias = _arrangement(policy)
    outputs, _ = write_network(graph, policy, observations)
    graph.output(OUTPUT, graph.dense(outputs, weight, bias), len(bias))
    graph.output(STATE_OUTPUT, state)
    return graph.to_bytes({LAYOUT_KEY: "godot-rl"})


def _arrangement(policy: Policy) -> tuple[torch.Tensor, torch.Tensor]:
    """A linear map from the means and logits to what the addon reads."""
    spec = policy.spec
    identity = torch.eye(spec.noise_width)
    weights, biases = [], []
    for place in spec.places:
        own = identity[place.output]
        # Some versions miss the largest logit unless it is above 0, so the mean is taken off.
        weights.append(own - own.mean(0) if place.is_discrete else own)
        biases.append(torch.zeros(len(own)))
        if spec.mask_width and not place.is_discrete:  # It then steps over log deviations.
            weights.append(torch.zeros_like(own))
            biases.append(policy.distribution.log_std[place.own])
    return torch.cat(weights), torch.cat(biases)
