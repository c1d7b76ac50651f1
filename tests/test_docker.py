"""What can be checked without building the image. docker/check.py does the rest."""

import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gdgym.cli.arguments import build_parser
from gdgym.errors import GdgymError
from gdgym.runs import quota
from gdgym.runs.config import TrainConfig
from scenes import Project

DOCKER = Path(__file__).parents[1] / "docker"
ENTRY = runpy.run_path(str(DOCKER / "entrypoint.py"))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the image is Linux")


def test_ports_are_published_on_loopback_only():
    files = [yaml.safe_load(path.read_bytes()) for path in DOCKER.glob("*.yaml")]
    services = [service for file in files for service in file["services"].values()]
    ports = [port for service in services for port in service.get("ports", [])]
    assert len(ports) == 2 and all(port.startswith("127.0.0.1:") for port in ports)
    assert not any("network_mode" in service for service in services)


def compose_command():
    for command in (["docker", "compose"], ["docker-compose"]):
        if shutil.which(command[0]):
            version = subprocess.run([*command, "version"], capture_output=True)
            if version.stdout.startswith(b"Docker Compose version"):
                return command
    pytest.skip("needs Docker Compose")


@pytest.mark.parametrize("files", [["compose.yaml"], ["compose.yaml", "compose.cuda.yaml"]])
def test_compose_accepts_the_files_and_gdgym_their_commands(files):
    token, game = "a token of 16 or more", "/game/Mon niveau.tscn"
    variables = {"GDGYM_TOKEN": token, "GDGYM_ARGS": f"{shlex.quote(game)} --steps 5M"}
    options = [f"--file={DOCKER / name}" for name in files]
    command = [*compose_command(), *options, "--profile", "server", "config", "--format", "json"]
    printed = subprocess.check_output(command, env=os.environ | variables)
    services = json.loads(printed)["services"]
    train, server = (build_parser().parse_args(services[n]["command"]) for n in ("train", "server"))
    assert (train.game, train.steps) == (game, 5_000_000)
    assert server.game is None and server.port == services["server"]["ports"][0]["target"]
    assert services["server"].pop("environment") == {"GDGYM_TOKEN": token}
    assert token not in json.dumps(services)


@on_linux
def test_a_project_is_trained_from_a_copy_without_the_editors_data(tmp_path):
    project = Project(tmp_path / "Mon jeu")
    scene = project.agents()
    for name in (".godot", "runs"):
        (project.folder / name).mkdir()
    (project.folder / "runs/.gdignore").touch()
    (project.folder / "unmounted").symlink_to(tmp_path / "nothing")
    (project.folder / "addons").chmod(0o555)
    stale = project.script("extends Node")
    copies = tmp_path / "copies"
    copy = copies / "Mon jeu"
    assert ENTRY["own_copy"](str(project.folder), copies) == str(copy)
    stale.unlink()
    assert ENTRY["own_copy"](str(scene), copies) == str(copy / scene.name)
    assert (copy / scene.name).read_bytes() == scene.read_bytes()
    assert not any((copy / name).exists() for name in (".godot", "runs", stale.name))
    assert (copy / "addons").stat().st_mode & 0o200

    export = project.write(".x86_64", "")
    for other in ("ball_chase", str(export), str(tmp_path), str(project.folder / "typo.tscn")):
        assert ENTRY["own_copy"](other, copies) == other


@on_linux
def test_a_run_that_would_go_with_its_container_is_refused(tmp_path):
    ENTRY["require_writable"](tmp_path / "new/run")
    with pytest.raises(GdgymError, match="Nothing is mounted for /not mounted/run"):
        ENTRY["require_writable"](Path("/not mounted/run"))


@pytest.mark.parametrize(
    ("files", "engines"),
    [
        ({}, 5),
        ({"cpu.max": "max 100000\n"}, 5),
        ({"cpu.max": "150000 100000\n"}, 2),
        ({"cpu.max": "10000 100000\n"}, 1),
        ({"cpu.max": "6400000 100000\n"}, 5),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, 5),
        ({"cpu/cpu.cfs_quota_us": "150000\n", "cpu/cpu.cfs_period_us": "50000\n"}, 3),
    ],
)
def test_the_engine_count_follows_a_cpu_quota(tmp_path, monkeypatch, files, engines):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(6), raising=False)
    monkeypatch.setattr(quota, "CGROUP", tmp_path)
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert TrainConfig().engine_count == engines
