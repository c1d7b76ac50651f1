"""The mapf example's crowd, in a real window."""

import shutil
import subprocess
import sys
import time

import pytest
from PIL import ImageGrab

MAP = "type octile\nheight 8\nwidth 8\nmap\n" + "........\n" * 8
SCENARIO = "version 1\n0\ta.map\t8\t8\t1\t1\t1\t1\t0\n"


def pixel(x, y):
    """Eight rows share 608 pixels, so a cell has 76."""
    return round(640 + 76 * (x - 3.5)), round(360 + 76 * (y - 3.5))


def await_look(x, y, expected):
    deadline = time.monotonic() + 60
    while True:
        brightness = max(ImageGrab.grab().getpixel(pixel(x, y + 0.25))[:3])
        found = "unit" if brightness > 200 else "wall" if 105 < brightness < 120 else "floor"
        if found == expected:
            return
        assert time.monotonic() < deadline, (x, y, found)
        time.sleep(0.1)


def drag(start, end):
    command = "mousemove {} {} sleep 0.1 mousedown 1 mousemove {} {} sleep 0.1 mouseup 1"
    subprocess.run(["xdotool", *command.format(*pixel(*start), *pixel(*end)).split()], check=True)


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_a_person_paints_walls_and_drags_a_goal(display, tmp_path):
    (tmp_path / "a.map").write_text(MAP)
    (tmp_path / "a.scen").write_text(SCENARIO)
    params = ["--param=policy=guided", "--param=map=a.map", "--param=scen=a.scen"]
    command = [sys.executable, "-m", "gdgym", "play", "mapf", *params]
    with subprocess.Popen(command, cwd=tmp_path) as game:
        try:
            await_look(1, 1, "unit")
            drag((2, 0), (2, 7))
            await_look(2, 4, "wall")
            drag((1, 1), (3, 1))
            time.sleep(1)  # Long enough to get there, but for the wall.
            await_look(1, 1, "unit")
            drag((2, 2), (2, 2))
            await_look(3, 1, "unit")
            await_look(2, 2, "floor")
        finally:
            game.terminate()
