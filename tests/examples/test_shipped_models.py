"""Each shipped policy's score, in the engine."""

import math

import onnx
import pytest

from gdgym.engine import bundled


@pytest.mark.parametrize("name", bundled.example_names())
def test_an_example_holds_a_copy_of_its_shipped_models(name):
    def models(folder):
        return {path.name: path.read_bytes() for path in folder.glob("*.onnx")}

    assert models(bundled.PROJECT / "examples" / name) == models(bundled.MODELS / name) != {}


def test_primal_is_small_enough_for_a_game():
    graph = onnx.load(bundled.MODELS / "mapf/primal.onnx").graph
    weights = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    assert "Conv" not in {node.op_type for node in graph.node}
    assert 0 < sum(weights[n.input[1]] for n in graph.node if n.op_type == "Gemm") <= 300_000


def test_primal_solves_worlds_in_the_engine(cli):
    params = ["--param", "size=20", "--param", "agents=16", "--param", "density=0.15"]
    stats = cli("eval", "mapf", *params, "--steps", 15000, "--seed", 4242, "--json").json["stats"]
    assert stats["solved"] >= 0.85 * stats["worlds"] > 10


def test_the_maze_is_remembered(cli):
    score = cli("eval", "memory_maze", "--steps", 5000, "--seed", 4242, "--json").json
    assert score["stats"]["success"] >= 0.95 * score["episodes"] > 300


def test_trained_players_do_better_at_tag_than_random_ones(cli):
    def catches(chasers, runners):
        params = ["--param", f"chasers={chasers}", "--param", f"runners={runners}"]
        score = cli("eval", "tag_3d", *params, "--steps", 15000, "--seed", 4242, "--json").json
        return score["stats"]["catches"]

    assert catches("policy", "straight") >= 2 * max(catches("random", "straight"), 10)
    assert catches("straight", "policy") <= catches("straight", "random") / 2
