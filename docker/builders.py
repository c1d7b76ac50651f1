"""The two ways in which check.py builds and runs the image."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[1]
IMAGE = "localhost/gdgym-check"
BASE = "localhost/gdgym-check-base"
BUILD = ("-f", str(ROOT / "docker/Dockerfile"), "-t", IMAGE, str(ROOT))
SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class Docker:
    """Needs a daemon, and takes the base image from Docker Hub."""

    def build(self, scratch: Path) -> None:
        subprocess.run(["docker", "build", *BUILD], check=True)

    @contextmanager
    def container(self, options: Sequence[str], program: str | None) -> Iterator[list[str]]:
        """Gives the command to which the arguments of the entry point, or `program`, are added."""
        yield [
            "docker",
            "run",
            "--rm",
            *options,
            *(["--entrypoint", program] * bool(program)),
            IMAGE,
        ]

    def stop(self, container: psutil.Process) -> None:
        container.terminate()  # The client passes it on.


class Buildah:
    """Needs root, but no daemon and no registry."""

    isolation = ("--isolation", "chroot", "--network", "host")

    def build(self, scratch: Path) -> None:
        if BASE not in output("buildah", "images", "--format", "{{.Name}}").split():
            self._make_base(scratch)
        options = [*self.isolation, "--layers", "--pull-never", "--build-arg", f"BASE={BASE}"]
        subprocess.run(["buildah", "build", *options, *BUILD], check=True)

    @contextmanager
    def container(self, options: Sequence[str], program: str | None) -> Iterator[list[str]]:
        # `buildah run` ignores the entry point, so it is read from the image.
        config = json.loads(output("buildah", "inspect", IMAGE))["OCIv1"]["config"]
        start = [program] if program else config["Entrypoint"]
        with _working_container(IMAGE) as name:
            yield ["buildah", "run", *self.isolation, *options, name, "--", *start]

    def stop(self, container: psutil.Process) -> None:
        """Signals the entry point, as Docker does. buildah would answer a signal with SIGKILL."""
        next(each for each in container.children(True) if each.name() == "tini").terminate()

    def _make_base(self, scratch: Path) -> None:
        """Debian from this machine's mirror, with its settings for reaching apt and PyPI."""
        archive, settings = scratch / "base.tar", scratch / "pip.conf"
        debian = ("--format", "$(REPO_URI)", "Label: Debian")
        mirror = output("apt-get", "indextargets", *debian).split()[:1]
        keys = ("Check-Valid-Until", "Check-Date", "http::Proxy", "https::Proxy")
        apt = output("apt-config", "dump", *(f"Acquire::{key}" for key in keys)).splitlines()
        options = ["--variant=minbase", *(f"--aptopt={line}" for line in apt)]
        output("mmdebstrap", *options, "forky", archive, *mirror)
        with _working_container("scratch") as name:
            output("buildah", "add", name, archive, "/")
            lines = ["[global]"]
            if index := _pip_setting("index-url"):
                lines.append(f"index-url = {index}")
            if certificates := _pip_setting("cert"):
                output("buildah", "copy", name, certificates, "/etc/pip.crt")
                lines.append("cert = /etc/pip.crt")
            settings.write_text("\n".join(lines))
            output("buildah", "copy", name, settings, "/etc/pip.conf")
            output("buildah", "config", "--env", f"PATH={SYSTEM_PATH}", name)
            output("buildah", "commit", name, BASE)


@contextmanager
def _working_container(image: str) -> Iterator[str]:
    name = output("buildah", "from", "--pull-never", image)
    try:
        yield name
    finally:
        output("buildah", "rm", name)


def _pip_setting(key: str) -> str:
    command = [sys.executable, "-m", "pip", "config", "get", f"global.{key}"]
    stored = subprocess.run(command, capture_output=True, text=True).stdout.strip()
    return os.environ.get(f"PIP_{key.upper().replace('-', '_')}", stored)
