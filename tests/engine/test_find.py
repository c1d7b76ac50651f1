"""The search for Godot, among shell scripts that answer --version as Godot does."""

import os
import subprocess
import sys
from pathlib import Path

import platformdirs
import pytest

from gdgym.engine import install, locations, version
from gdgym.engine.find import find_godot
from gdgym.errors import GdgymError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")

CURRENT = "4.6.3.stable.official.abc123"
OLD = "4.5.1.stable.official.abc123"
DOTNET = "4.7.stable.mono.official.abc123"
INSTALLED = Path("freshly installed")


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n", encoding="utf-8")
    path.chmod(0o755)
    return path


def godot(path, answer=CURRENT):
    return script(path, f"echo '{answer}'")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A Linux account with no Godot, which sees nothing of the real machine."""
    home = tmp_path / "Zoë Müller"
    home.mkdir()
    monkeypatch.chdir(home)
    for name in ("GODOT", "SCOOP", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{home / 'first'}:{home / 'second'}")
    monkeypatch.setenv("GDGYM_CACHE", str(home / "cache"))
    monkeypatch.setenv("PROGRAMFILES", str(home / "Program Files"))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(home / "Program Files (x86)"))
    monkeypatch.setattr(platformdirs, "user_downloads_path", lambda: home / "Downloads")
    monkeypatch.setattr(platformdirs, "user_desktop_path", lambda: home / "Desktop")
    usual = locations.usual_folders
    monkeypatch.setattr(
        locations, "usual_folders", lambda: (f for f in usual() if f.is_relative_to(home))
    )
    monkeypatch.setattr(locations, "SYSTEM", "linux")
    monkeypatch.setattr(install, "install_godot", lambda: INSTALLED)
    return home


def test_each_source_wins_over_the_next(home, monkeypatch):
    assert find_godot() == INSTALLED
    cached = godot(home / "cache/engines/official/engine")
    assert find_godot() == INSTALLED, "an install without its receipt is unfinished"
    (cached.parent / "installed.txt").write_text("engine")
    assert find_godot() == cached
    for place in ("Downloads/godot", "second/godot", "first/godot4"):
        program = godot(home / place)
        assert find_godot() == program
    monkeypatch.setenv("GODOT", str(godot(home / "from variable")))
    assert find_godot() == home / "from variable"
    assert find_godot(godot(home / "from option")) == home / "from option"


@pytest.mark.parametrize(
    ("choice", "program"),
    [
        ("my-engine", "second/my-engine"),
        ("~/mes jeux/moteur é", "mes jeux/moteur é"),
        ('"~/quoted"', "quoted"),
        ("./here", "here"),
        ("~/Godot.app/", "Godot.app/Contents/MacOS/Godot"),
        ("~/unpacked", "unpacked/Godot_v4.6-stable_linux.x86_64"),
    ],
)
def test_a_choice_may_be_written_in_many_ways(home, monkeypatch, choice, program):
    godot(home / program)
    monkeypatch.setenv("GODOT", choice)
    assert find_godot() == home / program


def test_a_command_wins_over_a_project_folder_of_the_same_name(home):
    (home / "godot").mkdir()
    program = godot(home / "first/godot")
    assert find_godot(Path("godot")) == program


@pytest.mark.parametrize("source", ["--godot", "GODOT"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "neither a file nor a command"),
        (Path.mkdir, "folder with no Godot"),
        (Path.touch, "cannot be run"),
        (lambda path: godot(path, "Python 4.7.1"), "not a working Godot.*Python 4.7.1"),
        (lambda path: godot(path, OLD), "4.5.1.*too old"),
        (lambda path: godot(path, "3.6.stable.official.abc123"), "3.6.*too old"),
    ],
)
def test_a_bad_choice_is_never_replaced(home, monkeypatch, source, make, cause):
    godot(home / "first/godot")
    choice = home / "choice"
    make(choice)
    monkeypatch.setenv("GODOT", str(choice) if source == "GODOT" else "")
    with pytest.raises(GdgymError, match=f"choice.*{cause}.*{source}.*4.6 or later"):
        find_godot(choice if source == "--godot" else None)


def test_a_choice_that_hangs_times_out(home, monkeypatch):
    monkeypatch.setattr(version, "ANSWER_SECONDS", 0.2)
    with pytest.raises(GdgymError, match="did not answer"):
        find_godot(script(home / "hangs", "exec /bin/sleep 60"))


@pytest.mark.parametrize(
    "answer",
    ["4.6.stable.official.abc", "4.10.dev2.custom_build", "5.0.rc1.x", f"a warning\n{CURRENT}"],
)
def test_new_enough_versions_are_accepted(home, answer):
    assert find_godot(godot(home / "engine", answer)) == home / "engine"


def test_unusable_finds_are_skipped_and_named_before_an_install(home, capsys):
    old = godot(home / "first/godot", OLD)
    godot(home / "first/godot4", "something else")
    assert find_godot() == INSTALLED
    printed = capsys.readouterr()
    assert f"{old} is Godot {OLD}" in printed.err
    assert printed.out == ""
    good = godot(home / "second/godot")
    assert find_godot() == good


def test_dotnet_is_used_only_when_there_is_no_standard_build(home):
    dotnet = godot(home / "first/godot", DOTNET)
    assert find_godot() == dotnet
    standard = godot(home / "Desktop/godot")
    assert find_godot() == standard


def test_the_newest_release_in_a_folder_wins(home):
    for release in ("4.6.3", "4.10", "4.9"):
        godot(home / f"Downloads/Godot_v{release}-stable_linux.x86_64")
    assert find_godot().name == "Godot_v4.10-stable_linux.x86_64"


def test_look_alikes_and_old_releases_are_never_run(home):
    for name in (
        "godot-platformer",
        "godot-template-debug",
        "godot.linuxbsd.template_release.x86_64",
        "Godot_v4.6-stable_linux.x86_64.zip",
        "Godot_v4.6-stable_win64.exe",
        "Godot_v4.5-stable_linux.x86_64",
    ):
        script(home / "Downloads" / name, 'echo "$0" >> ~/ran')
    assert find_godot() == INSTALLED
    assert not (home / "ran").exists()


@pytest.mark.parametrize(
    ("system", "place"),
    [
        ("win32", "Downloads/Godot_v4.6-stable_win64.exe/Godot_v4.6-stable_win64.exe"),
        ("win32", "Desktop/Godot_v4.7-beta2_windows_arm64 (1).exe"),
        ("win32", "Program Files/Godot/Godot.exe"),
        ("win32", "scoop/apps/godot/current/godot.exe"),
        (
            "win32",
            "AppData/Local/Microsoft/WinGet/Packages/GodotEngine.GodotEngine_Microsoft.Winget"
            "/Godot_v4.6.3-stable_win64.exe",
        ),
        (
            "win32",
            "Program Files (x86)/Steam/steamapps/common/Godot Engine"
            "/godot.windows.opt.tools.64.exe",
        ),
        ("darwin", "Applications/Godot.app/Contents/MacOS/Godot"),
        ("darwin", "Downloads/Godot_mono.app/Contents/MacOS/Godot"),
        ("linux", ".local/bin/godot4"),
        ("linux", ".local/share/Steam/steamapps/common/Godot Engine/godot.x11.opt.tools.64"),
        ("linux", "bin/godot.linuxbsd.editor.x86_64"),
    ],
)
def test_usual_places_are_searched(home, monkeypatch, system, place):
    monkeypatch.setattr(locations, "SYSTEM", system)
    program = godot(home / place)
    assert find_godot() == program


def test_steam_libraries_on_other_drives_are_searched(home):
    program = godot(home / "other drive/steamapps/common/Godot Engine/godot.x11.opt.tools.64")
    listing = home / ".steam/steam/steamapps/libraryfolders.vdf"
    listing.parent.mkdir(parents=True)
    listing.write_text(f'"1"\n{{\n\t"path"\t\t"{home / "other drive"}"\n}}', encoding="utf-8")
    assert find_godot() == program


def test_windows_wrappers_give_way_to_the_engine(home):
    engine = godot(home / "apps/godot.exe")
    assert find_godot(godot(home / "apps/godot_console.exe")) == engine
    shim = godot(home / "shims/godot.exe")
    wrapper = godot(home / "apps/godot.console.exe")
    shim.with_suffix(".shim").write_text(f'path = "{wrapper}"\r\n', encoding="utf-8")
    assert find_godot(shim) == engine


def test_links_are_followed_to_godot_but_not_to_a_launcher(home):
    engine = godot(home / "apps/godot")
    (home / "link").symlink_to(engine)
    assert find_godot(home / "link") == engine
    (home / "godot4").symlink_to(godot(home / "apps/snap"))
    assert find_godot(home / "godot4") == home / "godot4"


def test_finding_imports_no_numerical_library():
    code = "import sys, gdgym.engine.find; print({'numpy', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
