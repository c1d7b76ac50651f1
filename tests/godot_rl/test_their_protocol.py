"""What games built on godot-rl's addon send, and the frames that it becomes."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil
import pytest
from their_games import shared_game, write_game

from gdgym.bridge.channel import Channel
from gdgym.bridge.godot_rl.images import ImageLayout
from gdgym.bridge.listener import Listener
from gdgym.engine.addon import install_addon
from gdgym.engine.engine import Engine
from gdgym.engine.game import prepare_game
from gdgym.engine.restarting import RestartingEngine
from gdgym.errors import ClosedError, GdgymError, SceneError
from gdgym.runs.config import TrainConfig
from gdgym.runs.engines import start_engines
from scenes import play


@pytest.fixture
def folder(tmp_path_factory):
    return shared_game(tmp_path_factory)


@pytest.fixture
def begin(start, folder):
    return lambda quirks="", **more: start(folder, params={"quirks": quirks}, **more)


def running_games():
    return [child for child in psutil.Process().children() if "--no-header" in child.cmdline()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def test_done_ends_an_episode_at_its_latest_observation(begin):
    engine = begin()
    blocks = play(engine, 8, 1.0)
    assert [block.ended for block in blocks] == [0, 0, 0, 8, 0, 0, 0, 8]
    last, before = blocks[7], blocks[6]
    assert last.terminated.all() and last.lengths.tolist() == [4] * 8
    assert last.ids.tolist() == [*range(8)] * 2 and not last.rewards[8:].any()
    np.testing.assert_array_equal(last.observations[0][:8], before.observations[0])
    np.testing.assert_array_equal(last.returns, sum(block.rewards[:8] for block in blocks[4:]))
    side, scaled = before.observations[0].T[:2]  # A boolean, and an integer beyond any range.
    np.testing.assert_array_equal(scaled, 50 * side)
    np.testing.assert_array_equal(last.rewards[:8], 3 * side - 1)
    tally = engine.tally()
    assert (tally.steps, tally.episodes) == (64, 16)
    assert tally.return_sum == blocks[3].returns.sum() + last.returns.sum()


def test_a_first_reward_spike_and_done_for_all_are_dropped(begin):
    blocks = play(begin("spike"), 3)
    assert not any(block.ended or block.rewards.max() > 2 for block in blocks)


@pytest.mark.parametrize(
    ("quirks", "branches"),
    [("", ["steer", "pick"]), ("old", ["pick", "steer"]), ("accent", ["déplacer_100%_左", "pick"])],
)
def test_each_agent_gets_its_own_mixed_action(begin, quirks, branches):
    engine = begin(quirks)
    assert [branch.name for branch in engine.frame()[0].spec.actions] == branches
    meant = np.array([np.linspace(-1, 1, 8), np.arange(8) % 3], "f4").T
    engine.act([meant[:, ::-1] if quirks == "old" else meant])
    np.testing.assert_array_equal(engine.frame()[0].observations[0][:, 4:], meant)


def test_accents_among_real_spaces_are_refused(begin):
    with pytest.raises(SceneError, match=r'sends "é" as a space.*underscores'):
        begin("accent,spaced").frame()


@pytest.mark.parametrize(
    ("quirks", "other"), [("policies,differing", "odd"), ("differing", "shared_policy_2")]
)
def test_policies_and_differing_spaces_are_behaviors(begin, quirks, other):
    engine = begin(quirks)
    even, odd = engine.frame()
    assert (even.spec.name, even.ids.tolist()) == ("shared_policy", [0, 2, 4, 6])
    assert (odd.spec.name, odd.ids.tolist()) == (other, [1, 3, 5, 7])
    engine.act([np.array([[i / 8, 2] for i in even.ids]), odd.ids[:, None] / 8])
    for block, pick in zip(engine.frame(), [2, 0], strict=True):
        assert block.observations[0][:, 4:].tolist() == [[i / 8, pick] for i in block.ids]


def test_discrete_observations_and_the_games_own_tick(begin):
    plain, count = play(begin("discrete,30_hz"), 2)[1].observations
    assert count.tolist() == [[0, 0, 1, 0]] * 8
    np.testing.assert_allclose(plain[:, 3], 1 / 30)  # Not sped up, though the game would be.


@pytest.mark.parametrize(
    ("quirks", "cause"),
    [
        ("nan", 'observation "obs": value 2 is NaN'),
        ("nan,old", 'observation "obs": value 2 is NaN'),
        ("infinite", 'observation "obs": value 2 is NaN, null or infinite'),
        ("short", 'observation "obs": it has 5 values, and 6 were declared'),
        ("null", 'no observation "obs"'),
        ("empty", 'no observation "obs"'),
        ("nan_reward", "NaN or null as its reward"),
    ],
)
def test_a_bad_value_names_its_agent_and_key(begin, quirks, cause):
    with pytest.raises(SceneError, match=rf"^Agent 5 \(/root/Main/Guesser5\) sent .*{cause}"):
        play(begin(quirks), 5)


def test_an_unknown_space_is_named(begin):
    with pytest.raises(SceneError, match=r"observation_space\.0\.obs\.space: .*'box'"):
        begin("bad_space").frame()


def test_a_camera_gets_a_display_and_comes_unscrambled(begin, display, capsys):
    block = begin("camera").frame()[0]
    expected = np.zeros((3, 8, 12), np.uint8)
    expected[0] = 255
    expected[:, :4, :6] = np.array([0, 0, 255])[:, None, None]
    assert block.spec.observations[1].shape == expected.shape
    np.testing.assert_array_equal(block.observations[1], [expected.ravel()] * 8)
    assert "Warning" not in capsys.readouterr().err  # Of the first try, which was headless.


@pytest.mark.parametrize("tint", [(1, 1, 1), (0, 1, 0), (1, 0.9, 0.8), (0.2, 0.5, 1)])
@pytest.mark.parametrize(
    ("declared", "sent"), [("chw", "hwc"), ("chw", "chw"), ("hwc", "hwc"), ("chw", "hwa")]
)
def test_images_are_read_as_they_were_sent(tint, declared, sent):
    down, along = np.mgrid[:20, :31]
    shade = 60 + 4 * down + 100 * (np.hypot(down - 8, along - 12) < 6)
    planes = (np.array(tint)[:, None, None] * shade).astype(np.uint8)
    pixels = planes.transpose(1, 2, 0)
    forms = {"chw": planes, "hwc": pixels, "hwa": np.dstack([pixels, np.ones_like(planes[0])])}
    layout = ImageLayout(forms[declared].shape)
    layout.arrange(np.zeros((1, forms[sent].size), np.uint8))  # A blank one decides nothing.
    np.testing.assert_array_equal(layout.arrange(forms[sent].reshape(1, -1))[0], planes.ravel())


def test_a_seed_repeats_a_game_that_ignores_reset(begin):
    def seen():
        return np.vstack([block.observations[0] for block in play(engine, 6)]).tolist()

    engine = begin(seed=7)
    first = seen()
    engine.reset({"seed": 7})
    assert seen() == first
    engine.reset({"seed": 8})
    assert seen() != first
    assert engine.tally().steps == 48


def test_a_killed_game_is_restarted(folder, godot):
    with RestartingEngine(prepare_game(str(folder), godot), {}, 0, 60, 60) as engine:
        play(engine, 3)
        (child,) = running_games()
        child.kill()
        assert len(play(engine, 5)) == 5 and engine.restarts == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps an engine to a core")
def test_engines_that_fill_the_cores_keep_to_one_each(folder, godot):
    allowed = os.sched_getaffinity(0)
    cores = sorted(allowed)[:2]
    game = prepare_game(str(folder), godot)
    os.sched_setaffinity(0, cores)
    try:
        for count, expected in [(len(cores), [[core] for core in cores]), (1, [cores])]:
            with start_engines(game, TrainConfig(engines=count), 0, 0) as engines:
                assert all(engine.frame() for engine in engines)
                assert sorted(child.cpu_affinity() for child in running_games()) == expected
    finally:
        os.sched_setaffinity(0, allowed)


def test_play_is_awaited_on_a_known_port_and_told_to_quit(folder, godot, tmp_path, monkeypatch):
    prepare_game(str(folder), godot)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    port = free_port()
    command = [godot, "--headless", "--path", folder, f"--port={port}"]
    with ThreadPoolExecutor() as pool, Engine(None, {}, port) as engine:
        game = subprocess.Popen(command)
        pool.submit(play, engine, 5).result(60)
        engine.reset({"seed": 2})
        assert len(play(engine, 5)) == 5
    assert game.wait(30) == 0


def call_as_godot_rl(port):
    channel = Channel(socket.create_connection(("127.0.0.1", port)), 30)
    channel.send(b'{"type": "env_info"}')
    return channel


def assert_turned_away(channel):
    with pytest.raises(ClosedError):
        for _ in range(3):  # The greeting is two messages.
            channel.receive()
    channel.close()


def test_our_own_game_gets_no_flags_and_no_tokenless_caller(project, godot):
    port = free_port()
    game = prepare_game(str(project.agents()), godot)
    with Engine(game, {"seed": 1, "params": {}}, port) as engine:
        caller = call_as_godot_rl(port)
        assert not engine.tally().godot_rl
        assert_turned_away(caller)
        (child,) = running_games()
        assert not [word for word in child.cmdline() if word.startswith("--") and "=" in word]


def test_a_tokenless_caller_is_served_only_on_loopback():
    listener = Listener()
    listener.expects_godot_rl, listener.host = True, "an address that others can reach"
    caller = call_as_godot_rl(listener.port)
    assert listener.accept(0.3) is None
    assert_turned_away(caller)
    listener.close()


def test_with_both_addons_the_scene_decides(tmp_path, godot):
    folder = write_game(tmp_path, "uid://bgdgymtest")
    install_addon(folder)
    (folder / "other.tscn").write_text('[gd_scene format=3]\n[node name="A" type="Node"]\n')
    assert prepare_game(str(folder), godot, imported=True).godot_rl
    assert not prepare_game(str(folder / "other.tscn"), godot, imported=True).godot_rl


@pytest.mark.parametrize(
    ("settings", "remedy"),
    [
        ({"arenas": 4}, "raise --engines"),
        ({"params": {"env_seed": "1"}}, "Use --seed"),
        ({"params": {"size": ["1", "2"]}}, "Give one value"),
    ],
)
def test_settings_that_cannot_be_flags_are_refused(start, folder, settings, remedy):
    with pytest.raises(GdgymError, match=remedy):
        start(folder, **settings)
