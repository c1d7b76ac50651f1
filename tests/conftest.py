import json
import shutil
from contextlib import ExitStack
from dataclasses import dataclass

import psutil
import pytest

from gdgym.cli.main import main
from gdgym.engine.display import virtual_display
from gdgym.engine.engine import Engine
from gdgym.engine.find import find_godot
from gdgym.engine.game import prepare_game
from scenes import Project


@pytest.fixture(scope="session")
def godot():
    return find_godot()


@pytest.fixture(scope="session")
def project(tmp_path_factory, godot):
    """Its path has a space and an accent, so every test checks that those work."""
    return Project(tmp_path_factory.mktemp("games") / "Mon jeu préféré")


@pytest.fixture(autouse=True)
def no_engine_is_left_running():
    yield
    left = [child for child in psutil.Process().children(True) if "godot" in child.name().lower()]
    for child in left:
        child.kill()
    assert not left


@pytest.fixture
def start(godot):
    """Starts a game for this test to drive."""
    with ExitStack() as running:
        yield lambda game, **settings: running.enter_context(
            Engine(prepare_game(str(game), godot), {"seed": 1} | settings)
        )


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one error that was printed."""
        assert self.code == 1, self.out
        assert self.err.count("Error: ") >= 1 and "Traceback" not in self.err
        return self.err.partition("Error: ")[2]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        code = main([str(argument) for argument in arguments])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture
def display(monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    monkeypatch.setenv("MESA_SHADER_CACHE_DISABLE", "true")  # As gdgym does for its own games.
    with virtual_display() as name:
        monkeypatch.setenv("DISPLAY", name)
        yield
