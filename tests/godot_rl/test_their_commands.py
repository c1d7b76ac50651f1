"""The commands, on a game built on godot-rl's addon."""

from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from their_games import shared_game, write_game

from gdgym.engine.game import prepare_game
from gdgym.learn.export import export_policy
from gdgym.learn.godot_rl_export import export_for_godot_rl, obstacle
from gdgym.learn.noise import draw_noise
from gdgym.learn.policy import Policy
from gdgym.learn.quick import quick_decide
from gdgym.learn.settings import NetworkSettings
from gdgym.spec import BehaviorSpec, Branch, Observation
from scenes import play
from shipping import export

PLAIN = Observation(name="obs", shape=(6,))
STEER = Branch(name="steer", kind="continuous", size=1)
PICK = Branch(name="pick", kind="discrete", size=3)


@pytest.fixture
def folder(tmp_path_factory):
    return shared_game(tmp_path_factory)


def untrained(observations=(PLAIN,), actions=(STEER, PICK), **network):
    spec = BehaviorSpec(name="shared_policy", observations=observations, actions=actions, period=0)
    return Policy(spec, NetworkSettings(**network), 0)


def run_as_the_addon_does(model, **observations):
    session = onnxruntime.InferenceSession(model)
    feed = {key: np.array([values], "f4") for key, values in observations.items()}
    output, state = session.run(["output", "state_outs"], feed | {"state_ins": np.ones(1, "f4")})
    assert state.tolist() == [1] and session.get_outputs()[0].shape[1] == output.shape[1]
    return output[0]


def test_two_policies_train_score_and_export(cli, folder):
    quirks = ("--param", "quirks=policies,differing,spike,script_error")
    trained = cli("train", folder, *quirks, "--steps", 20_000, "--engines", 2, "--out", "o")
    assert trained.code == 0, trained.err
    assert trained.err.count("script error") == 1 and "res://guesser.gd:" in trained.err
    assert str(Path("o/godot_rl/odd.onnx")) in trained.out
    assert "It needs a version that reads logits" in trained.out

    scoring = ("eval", folder, *quirks, "--steps", 800, "--json", "--model", "o/odd.onnx")
    assert 'the policy "shared_policy"' in cli(*scoring).error
    assert "the run's own folder" in cli(*scoring, "--model", "o/godot_rl/odd.onnx").error
    # Random play earns 0.7, and perfect play 6.
    assert cli(*scoring, "--model", "o/shared_policy.onnx").json["mean_return"] > 4

    assert cli("export", "o", "--out", "again").code == 0
    for side in (0, 1):
        seen = [side, 50 * side, 1, 1 / 60, 0, 0]
        steer, _, *logits = run_as_the_addon_does("o/godot_rl/shared_policy.onnx", obs=seen)
        assert (steer > 0) == np.argmax(logits) == side
        (steer,) = run_as_the_addon_does("again/godot_rl/odd.onnx", obs=seen)
        assert (steer > 0) == side


def test_the_copy_for_their_addon_gives_what_ours_does():
    policy = untrained((PLAIN, Observation(name="grid", shape=(2, 2))), (PICK, STEER))
    policy.action_head.bias.data -= 5
    seen = {"obs": np.linspace(-1, 1, 6, dtype="f4"), "grid": np.arange(4, dtype="f4")}
    feed = {"obs_obs": seen["obs"][None], "obs_grid": seen["grid"].reshape(1, 2, 2)}
    feed |= {"noise": np.zeros((1, 4), "f4"), "mask": np.ones((1, 3), "f4")}
    ours = onnxruntime.InferenceSession(export_policy(policy, True)).run(["distribution"], feed)
    *logits, mean = ours[0][0]
    output = run_as_the_addon_does(export_for_godot_rl(policy), **seen)
    np.testing.assert_allclose(output, [*(logits - np.mean(logits)), mean, -0.5], atol=1e-5)


@pytest.mark.parametrize(
    "network",
    [{}, {"activation": "tanh", "shared": True, "vector_features": 8}, {"memory": 4}],
)
def test_deciding_in_numpy_matches_torch_as_the_weights_change(network):
    policy = untrained((PLAIN, Observation(name="count", shape=(2,), dtype="uint8")), **network)
    decide, random = quick_decide(policy), np.random.default_rng(0)
    arrays = policy.to_arrays("")
    policy.load_arrays({k: v + random.normal(0, 0.1, v.shape) for k, v in arrays.items()}, "")
    inputs = (
        [random.normal(0, 8, (50, 6)).astype("f4"), random.integers(0, 2, (50, 2), "u1")],
        np.tile(np.array([1, 0, 1], "u1"), (50, 1)),
        np.zeros((50, policy.state_size), "f4"),
        draw_noise(policy.spec, 50, random),
    )
    for quick, exact in zip(decide(*inputs), policy.decide(*inputs), strict=True):
        assert quick.dtype == exact.dtype
        np.testing.assert_allclose(quick, exact, atol=1e-4)


def test_what_their_addon_cannot_run_is_explained():
    assert obstacle(untrained()) is None
    assert "memory" in obstacle(untrained(memory=4))
    eye = Observation(name="eye_2d", shape=(3, 8, 8), dtype="uint8")
    assert '"eye_2d"' in obstacle(untrained((PLAIN, eye)))


def test_a_game_that_never_ends_trains_with_a_curve(cli, folder):
    Path("c.toml").write_text("sample = true\n[network]\nmemory = 4")
    options = ("--steps", 2000, "--engines", 1, "--config", "c.toml", "--out", "o")
    printed = cli("train", folder, "--param", "quirks=endless", *options).out
    assert "Set done" in printed and "cannot run it: it carries no memory" in printed
    assert not Path("o/godot_rl").exists()
    assert "per 1,000 steps/reward" in Path("o/progress.json").read_text()


def test_check_gives_no_advice_about_our_addon(cli, folder):
    clean = cli("check", folder, "--param", "quirks=endless,steer_only", "--json").json
    assert clean["warnings"] == [] and clean["agents"] == {"shared_policy": 8}
    assert len(clean["tips"]) == 1 and "set done" in clean["tips"][0]
    (warning,) = cli("check", folder, "--param", "quirks=script_error", "--json").json["warnings"]
    assert "res://guesser.gd:" in warning and "no such key" in warning


def test_play_serves_a_window_and_the_rest_is_refused(cli, folder, display):
    Path("m.onnx").write_bytes(export_policy(untrained(), True))
    assert cli("play", folder, "--model", "m.onnx", "--seconds", 0.1).code == 0
    assert "--model for each" in cli("play", folder).error
    assert "--model for each" in cli("eval", folder).error
    assert "--in-engine" in cli("eval", folder, "--model", "m.onnx", "--in-engine").error


def test_a_scene_that_never_connects_is_asked_for_its_sync_node(cli, folder):
    (folder / "empty.tscn").write_text('[gd_scene format=3]\n[node name="A" type="Node"]\n')
    assert "Sync node" in cli("check", folder / "empty.tscn", "--timeout", 0.3).error


def test_an_export_is_recognised(start, folder, godot, tmp_path):
    prepare_game(str(folder), godot)
    game = export(godot, folder, tmp_path / "game.x86_64")
    assert play(start(game), 4)[-1].ended == 8


def test_blend_files_do_not_stop_the_import(godot, tmp_path, monkeypatch):
    for variable in ("GDGYM_CACHE", "XDG_CONFIG_HOME"):  # The second may name a Blender.
        monkeypatch.setenv(variable, str(tmp_path / variable))
    folder = write_game(tmp_path / "game")
    (folder / "unused.blend").write_bytes(b"BLENDER")
    (folder / "dot.svg").write_text('<svg width="1" height="1"/>')
    (folder / "data").mkdir()
    for name in (".gdignore", "level.txt"):
        (folder / "data" / name).touch()
    settings = (folder / "project.godot").read_bytes()
    game = prepare_game(str(folder), godot)
    assert any(game.project.glob(".godot/imported/dot.svg*"))
    assert (folder / "project.godot").read_bytes() == settings
    assert (folder / "unused.blend").exists() and (game.project / "data/level.txt").exists()

    (folder / ".godot/imported").mkdir(exist_ok=True)
    (folder / ".godot/imported/unused.blend-0123.scn").touch()  # As a machine with Blender left it.
    assert prepare_game(str(folder), godot).project == folder
