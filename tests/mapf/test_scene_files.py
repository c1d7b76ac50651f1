"""The mapf scene's MovingAI files and parameters. The server's reader is the reference."""

import json
import subprocess

import numpy as np
import pytest
from drawings import draw, write_files
from steering import Driver

from gdgym.engine.game import prepare_game
from gdgym.errors import GdgymError, SceneError
from gdgym.mapf.movingai import read_instance
from scenes import gdscript

MAP = "type octile\nheight 3\nwidth 4\nmap\n..@.\n.TOW\nS.G.\n"
SCEN = "version 1\n0\ta.map\t4\t3\t0\t0\t3\t2\t4.4\n1\ta.map\t4\t3\t1\t2\t1\t0\t2\n"
SECOND = "1\t2\t1\t0"

# Each is a replacement in both files.
HARMLESS = {
    "plain": ("", ""),
    "CRLF": ("\n", "\r\n"),
    "CR": ("\n", "\r"),
    "BOM in the map": ("type", "\ufefftype"),
    "BOM in the scenario": ("version", "\ufeffversion"),
    "spaces": ("\t", "   "),
    "version 1.0": ("version 1", "Version 1.0"),
    "no version": ("version 1\n", ""),
    "blank lines": ("\n", " \t\n\n"),
    "no last newline": ("S.G.\n", "S.G."),
    "another header": ("height 3\nwidth 4\nmap", "WIDTH\t4\nHeight  +3\nMap"),
    "a name with spaces": ("a.map", "C:\\my maps\\été 2 b.map"),
    "a later line": (SCEN, SCEN + "nonsense\n"),
}
MISTAKES = {
    "ragged": (".TOW", "\r\n.TO"),
    "unknown cell": (".TOW", ".T#W"),
    "too few rows": ("S.G.\n", ""),
    "too many rows": ("S.G.\n", "S.G.\n....\n....\n"),
    "no rows": ("..@.\n.TOW\nS.G.\n", ""),
    "too high": ("height 3", "height 2049"),
    "width in words": ("width 4", "width four"),
    "no width": ("width 4\n", ""),
    "two heights": ("width 4", "height 4"),
    "empty": (MAP, ""),
    "too long": (MAP, "." * (17 << 20)),
    "Latin-1": ("a.map", "\udce9.map"),
    "UTF-16": (MAP, MAP.encode("utf-16").decode(errors="surrogateescape")),
    "scenario for map": (MAP, SCEN),
    "map for scenario": (SCEN, MAP),
    "version 2": ("version 1", "version 2"),
    "no agents": (SCEN, "version 1\n"),
    "too few lines": (f"1\ta.map\t4\t3\t{SECOND}\t2\n", ""),
    "start in a wall": (SECOND, "1\t1\t1\t0"),
    "goal in a wall": (SECOND, "1\t2\t2\t0"),
    "start off the map": (SECOND, "-1\t2\t1\t0"),
    "goal off the map": (SECOND, "1\t2\t1\t3"),
    "same start": (SECOND, "0\t0\t1\t0"),
    "same goal": (SECOND, "1\t2\t3\t2"),
    "unreachable": (SECOND, "1\t2\t3\t0"),
    "fraction": (SECOND, "1\t2.5\t1\t0"),
    "overflow": (SECOND, "1\t4294967298\t1\t0"),
    "another map": ("4\t3\t1", "3\t4\t1"),
}
NONSENSE = {
    '"size" is 0, but must be from 2 to 2,048': {"size": 0},
    '"size" is 2049': {"size": 2049},
    '"density" is 2.0, but must be from 0 to below 1': {"density": 2},
    '"density" is -0.1': {"density": -0.1},
    '"density_peak" is 33.0': {"density_peak": 33},
    '"crowding" is 0.0': {"crowding": 0},
    '"agents" is 0, but must be at least 1': {"agents": 0},
    "a map of 512 x 512. Ask for at most 4096": {"size": 512, "agents": 4097},
    '"scen" needs "map" too': {"scen": "a.scen"},
    "none.map: File not found": {"map": "none.map"},
    "no free cell": {"map": "solid.map"},
}

# An error ends a game, so this asks for the problems of all the cases without playing them.
READ_ALL = """
    extends SceneTree
    const Source := preload("res://examples/mapf/source.gd")
    func _init() -> void:
        var folder := OS.get_cmdline_user_args()[0]
        var cases: Array = JSON.parse_string(FileAccess.get_file_as_string(folder + "/cases"))
        for params: Dictionary in cases:
            Source.Launch.settings = {"params": params, "folder": folder}
            var layout := Source.next(null)
            var read := [Array(layout.walls), layout.starts, layout.goals] if layout else []
            printerr("READ ", JSON.stringify(read), " END")
        quit()
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cartes d'été")


@pytest.fixture(scope="module")
def outcomes(godot, folder):
    """By case: the walls, starts and goals that the scene would play, and its errors."""
    cases = {name: {k: str(v) for k, v in params.items()} for name, params in NONSENSE.items()}
    for name, change in (HARMLESS | MISTAKES).items():
        cases[name] = {"map": f"{name}.map", "scen": str(folder / f"{name}.scen"), "agents": "2"}
        for suffix, text in ("map", MAP), ("scen", SCEN):
            saved = text.replace(*change).encode(errors="surrogateescape")
            (folder / f"{name}.{suffix}").write_bytes(saved)
    cases["all lines"] = {"map": "plain.map", "scen": "plain.scen"}
    cases["one line"] = cases["all lines"] | {"agents": "1"}
    (folder / "solid.map").write_text("height 1\nwidth 2\nmap\n@@")
    (folder / "cases").write_text(json.dumps(list(cases.values())))
    (folder / "read.gd").write_text(gdscript(READ_ALL))
    project = prepare_game("mapf", godot).command[:3]
    command = [*project, "--headless", "--script", folder / "read.gd", "--", folder]
    log = subprocess.run(command, capture_output=True, timeout=60).stderr.decode(errors="replace")
    assert "SCRIPT ERROR" not in log
    found = {}
    for name, part in zip(cases, log.split(" END")[:-1], strict=True):
        errors = [line.partition("gdgym: ")[2] for line in part.splitlines() if "gdgym: " in line]
        found[name] = json.loads(part.rpartition("READ ")[2]), errors
    return found


def read_by_server(folder, name):
    return read_instance(folder / f"{name}.map", folder / f"{name}.scen", 2)


@pytest.mark.parametrize("name", HARMLESS)
def test_files_read_the_same_however_they_were_saved(outcomes, folder, name):
    instance = read_by_server(folder, name)
    walls = (instance.walls.ravel() * 255).tolist()
    assert outcomes[name] == ([walls, [0, 9], [11, 1]], [])


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_one_error_in_the_servers_words(outcomes, folder, name):
    with pytest.raises(GdgymError) as refusal:
        read_by_server(folder, name)
    read, errors = outcomes[name]
    assert not read
    assert [e.replace("\\", "/") for e in errors] == [str(refusal.value).replace("\\", "/")]


@pytest.mark.parametrize("message", NONSENSE)
def test_a_nonsensical_parameter_is_refused(outcomes, message):
    read, (error,) = outcomes[message]
    assert not read and message in error


def test_a_scenario_gives_as_many_agents_as_asked_or_all(outcomes):
    assert outcomes["all lines"][0][1:] == [[0, 9], [11, 1]]
    assert outcomes["one line"][0][1:] == [[0], [11]]


def test_the_scene_plays_files_that_it_reads_once(godot, tmp_path, monkeypatch):
    instance = draw("..#.. .....", [0, 9], [4, 5])
    write_files(tmp_path, instance)
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir(tmp_path)
    driver = Driver(godot, map="a.map", max_steps=1, density=0.3)
    with driver.engine:
        assert driver.begin(scen="a.scen").cells == [0, 9]
        for file in tmp_path.glob("a.*"):
            file.unlink()
        assert driver.step("..").world.goals.tolist() == [4, 5]
        first, second = driver.begin(agents=5).world, driver.step().world
        assert np.array_equal(first.walls, instance.walls)
        assert np.array_equal(second.walls, instance.walls)
        assert first.agents == 5 and (first.starts != second.starts).any()


@pytest.mark.parametrize(("name", "value"), [("size", 0), ("max_steps", 0), ("rest", 90)])
def test_an_error_stops_the_game(start, name, value):
    with pytest.raises(SceneError, match=f'^The parameter "{name}" is {value}'):
        start("mapf", arenas=2, params={name: str(value)}).frame()
