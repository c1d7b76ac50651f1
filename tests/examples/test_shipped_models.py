"""Each shipped policy's score, in the engine."""

import math

import onnx
import pytest

from gdgym.engine import bundled


@pytest.mark.parametrize("name", bundled.example_names())
def test_an_example_holds_a_copy_of_its_shipped_models(name):
    def models(folder):
        return {path.name: path.read_bytes() for path in folder.glob("*.onnx")}

    copies = models(bundled.PROJECT / "examples" / name)
    if name == "mapf":  # Games get this one with the addon.
        copies |= models(bundled.PROJECT / bundled.ADDON / "crowd")
    assert copies == models(bundled.MODELS / name) != {}


@pytest.mark.parametrize(("name", "multiply_adds"), [("primal", 300_000), ("guided", 100_000)])
def test_a_path_finder_is_small_enough_for_a_game(name, multiply_adds):
    graph = onnx.load(bundled.MODELS / f"mapf/{name}.onnx").graph
    weights = {tensor.name: math.prod(tensor.dims) for tensor in graph.initializer}
    assert "Conv" not in {node.op_type for node in graph.node}
    assert 0 < sum(weights[n.input[1]] for n in graph.node if n.op_type == "Gemm") <= multiply_adds


def test_primal_solves_worlds_in_the_engine(cli):
    params = ["--param", "size=20", "--param", "agents=16", "--param", "density=0.15"]
    stats = cli("eval", "mapf", *params, "--steps", 15000, "--seed", 4242, "--json").json["stats"]
    assert stats["solved"] >= 0.85 * stats["worlds"] > 10


def test_guided_finds_shorter_paths_than_its_shield_alone(cli):
    cells = ["--sizes", 20, "--densities", 0.1, "--teams", 64, "--instances", 6, "--seed", 4242]
    found = cli("mapf", "bench", "--solver", "guided", "shield", *cells, "--jobs", 1, "--json").json
    guided, shield = (found["solvers"][name] for name in ("guided", "shield"))
    assert guided["success"]["all"] == 100
    assert guided["path_length"]["all"] - 1 < 0.8 * (shield["path_length"]["all"] - 1)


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
