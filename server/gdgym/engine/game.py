"""Works out what a GAME argument names, and the command that runs it."""

import os
import plistlib
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gdgym.engine import bundled, godot_rl
from gdgym.engine.display import VIRTUAL_OPTIONS, has_display, virtual_display
from gdgym.engine.find import find_godot
from gdgym.engine.importing import import_if_needed
from gdgym.engine.launch import Launch
from gdgym.engine.process import GameProcess
from gdgym.engine.staging import stage_example
from gdgym.errors import GdgymError, suggest

BOOT_SCRIPT = bundled.ADDON / "drivers/boot.gd"
# With a fixed frame time Godot drops the clock, and runs as fast as it can.
UNTHROTTLED = ("--fixed-fps", "60")
UNDRAWN = "--disable-render-loop"
HEADLESS = ("--headless", UNDRAWN, *UNTHROTTLED)
RENDERING = ("--audio-driver", "Dummy", "--disable-vsync", "--windowed", *UNTHROTTLED)


@dataclass(frozen=True)
class Game:
    """A game that is ready to start."""

    name: str
    command: tuple[str, ...]
    is_example: bool = False
    scene: str | None = None
    """Its res:// path, if one was named."""
    project: Path | None = None
    """None for an exported game."""
    godot_rl: bool = False
    """Whether it uses godot-rl's addon, and not ours."""
    shown_with: tuple[str, ...] | None = None
    """Godot's options for a window that someone watches, in place of those for full speed."""
    core: int | None = None
    """The one that it is kept to, if any."""
    warned: set[str] = field(default_factory=set, compare=False)
    """What the user has been told, so that not every engine says it."""

    def with_options(self, options: Sequence[str]) -> list[str]:
        return [*self.command, "--no-header", *options]

    @contextmanager
    def running(self, settings: Launch, rendering: bool) -> Iterator[GameProcess]:
        """Runs at full speed: headless, or else with a window for its cameras' sake."""
        with ExitStack() as stack:
            options, variables = self._options(settings, rendering), {}
            if rendering and not has_display():
                variables["DISPLAY"] = stack.enter_context(virtual_display())
                options += VIRTUAL_OPTIONS
            # Godot's own log has no limit, cannot be turned off, and crashes on the null device.
            descriptor, log_file = tempfile.mkstemp(".log", "gdgym-")
            os.close(descriptor)
            stack.callback(_remove_if_possible, log_file)
            command = self.with_options([*options, "--log-file", log_file])
            with GameProcess(command, settings, variables=variables, log_file=log_file) as process:
                if self.core is not None:
                    process.keep_to_core(self.core)
                yield process

    def _options(self, settings: Launch, rendering: bool) -> list[str]:
        flags = godot_rl.flags(settings) if self.godot_rl else []
        if self.shown_with is not None:
            return [*self.shown_with, *flags]
        if not rendering:
            return [*HEADLESS, *flags]
        # Our cameras draw when they are read. godot-rl's wait for the engine to.
        return [*RENDERING, *(flags if self.godot_rl else [UNDRAWN])]


def _remove_if_possible(path: str) -> None:
    with suppress(OSError):  # The system may have cleaned up in a run of days.
        Path(path).unlink()


def prepare_game(game: str, godot: Path | None = None, imported: bool = False) -> Game:
    """Takes an example's name, a project folder, a scene file or an exported game.

    Finds or installs Godot, and imports the project, where that is needed. With `imported`, an
    open editor has seen to that.
    """
    path = Path(game).expanduser().absolute()
    if game in bundled.example_names() and not (path / "project.godot").exists():
        scene = f"examples/{game}/{game}.tscn"
        staged = _in_project(game, stage_example(game), scene, godot, imported=False)
        return replace(staged, is_example=True)
    if not path.exists():
        raise GdgymError(
            f'"{game}" is not a file, a folder or an example. '
            + suggest(game, bundled.example_names())
        )
    path = path.resolve()
    if path.name == "project.godot":
        path = path.parent
    if path.suffix.lower() in {".tscn", ".scn"}:
        project = next((up for up in path.parents if (up / "project.godot").exists()), None)
        if project is None:
            raise GdgymError(f"{path} is not inside a Godot project: no project.godot is above it.")
        return _in_project(
            path.stem, project, path.relative_to(project).as_posix(), godot, imported
        )
    if path.suffix == ".app":
        info = plistlib.loads((path / "Contents/Info.plist").read_bytes())
        return _exported(path.stem, path / "Contents/MacOS" / info["CFBundleExecutable"])
    if path.suffix.lower() in {".gd", ".onnx", ".toml", ".tres", ".pck", ".zip"}:
        raise GdgymError(
            f"{path} is not a game. Name a project's folder, a .tscn file or an executable."
        )
    if path.is_file():
        return _exported(path.stem, path)
    if not (path / "project.godot").exists():
        raise GdgymError(
            f"{path} has no project.godot. Name the project's folder, or a scene in it."
        )
    if b"run/main_scene" not in (path / "project.godot").read_bytes():
        raise GdgymError(f"{path} has no main scene. Set one, or name a .tscn file instead.")
    return _in_project(path.name, path, None, godot, imported)


def _exported(name: str, program: Path) -> Game:
    return Game(name, (str(program),), godot_rl=godot_rl.is_godot_rl_export(program))


def _in_project(
    name: str, project: Path, scene: str | None, godot: Path | None, imported: bool
) -> Game:
    theirs = godot_rl.is_godot_rl_project(project, scene)
    if not theirs and not (project / BOOT_SCRIPT).exists():
        raise GdgymError(f'{project} does not have the gdgym addon. Run: gdgym init "{project}"')
    engine = find_godot(godot)
    if not imported:
        project = import_if_needed(engine, project)
    command = [str(engine), "--path", str(project)]
    if not theirs:
        command += ["--script", f"res://{BOOT_SCRIPT.as_posix()}"]
    if path := scene and f"res://{scene}":
        command += ["--scene", path]
    return Game(name, tuple(command), scene=path, project=project, godot_rl=theirs)
