"""Machines for Ray to run on: Linux network namespaces that reach only each other.

Ray calls out to the internet and to cloud metadata addresses, so nothing here has a route out.
Each machine has its own processes and its own temporary folder too, and dies whole.
"""

import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil

HEAD_ADDRESS = "10.77.0.1:6379"
TOKEN = secrets.token_hex()
ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
# The first process adopts orphans, and ends when the pipe from its maker closes.
FIRST_PROCESS = ["sh", "-c", "ip link set lo up && echo up && cat"]


def can_isolate():
    if not all(map(shutil.which, ["unshare", "nsenter", "ip"])):
        return False
    trial = [*ISOLATED, "ip", "link", "add", "name", "one", "type", "veth", "peer", "name", "two"]
    return subprocess.run(trial, capture_output=True).returncode == 0


class Machine:
    def __init__(self):
        self.folder = Path(tempfile.mkdtemp())  # Short, as Ray keeps sockets in it.
        self.variables = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_ADDRESS": "",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": TOKEN,
            "TMPDIR": str(self.folder),
        }
        self._holder = subprocess.Popen(
            [*ISOLATED, *FIRST_PROCESS], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        assert self._holder.stdout.readline() == b"up\n"
        (self._first,) = psutil.Process(self._holder.pid).children()
        self._space = Path(f"/proc/{self._first.pid}/ns/net").readlink()
        assert self._space != Path("/proc/self/ns/net").readlink()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def start(self, *command, **options):
        enter = [
            "nsenter",
            "-t",
            self._first.pid,
            "--net",
            "--pid",
            "--mount",
            f"--wd={Path.cwd()}",
        ]
        return subprocess.Popen(
            [*map(str, [*enter, *command])],
            env=os.environ | self.variables,
            **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options,
        )

    def run(self, *command):
        with tempfile.TemporaryFile("w+") as output:  # A daemon would hold a pipe open.
            code = self.start(*command, stdout=output, stderr=output).wait()
            output.seek(0)
            assert code == 0, output.read()

    def gdgym(self, *arguments, **options):
        return self.start(sys.executable, "-m", "gdgym", *arguments, **options)

    def start_head(self, cpus=1):
        self.run("ip", "link", "add", "name", "lan", "type", "bridge")
        self._start_ray(1, cpus, "--head", "--include-dashboard=false", "--disable-usage-stats")

    def join(self, head, number, cpus=1):
        """`number` ends its address."""
        cable = f"cable{number}"
        peer = ["peer", "name", "lan", "netns", str(self._first.pid)]
        in_head = ["nsenter", "-t", str(head._first.pid), "--net", "ip", "link"]
        subprocess.run([*in_head, "add", "name", cable, "type", "veth", *peer], check=True)
        head.run("ip", "link", "set", cable, "master", "lan", "up")
        self._start_ray(number, cpus, f"--address={HEAD_ADDRESS}", "--disable-usage-stats")

    def processes(self, word=""):
        """Those that are alive here, with this word in their name."""
        found = []
        for process in psutil.process_iter():
            try:
                here = Path(f"/proc/{process.pid}/ns/net").readlink() == self._space
                if here and word in process.name().lower():
                    found.append(process)
            except (OSError, psutil.Error):
                continue
        return found

    def kill(self):
        self._holder.kill()
        self._holder.communicate()

    def _start_ray(self, number, cpus, *options):
        self.run("ip", "address", "add", f"10.77.0.{number}/24", "dev", "lan")
        self.run("ip", "link", "set", "lan", "up")
        self.run(
            *[sys.executable, "-m", "ray.scripts.scripts", "start", *options],
            f"--node-ip-address=10.77.0.{number}",
            f"--num-cpus={cpus}",
            "--object-store-memory=200000000",
        )
