"""The mapf scene in a real window."""

import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from drawings import draw, write_files
from PIL import ImageGrab


def find_agent():
    """The centre and the width of what is bright between the lines of text, or None."""
    bright = np.array(ImageGrab.grab())[..., :3].max(-1) > 150
    bright[:56] = bright[-56:] = False
    ys, xs = np.nonzero(bright)
    return ((xs.min() + xs.max()) / 2, (ys.min() + ys.max()) / 2, np.ptp(xs)) if len(xs) else None


def await_agent(*expected):
    deadline = time.monotonic() + 60
    while (found := find_agent()) != pytest.approx(expected, abs=4):
        assert time.monotonic() < deadline, found
        time.sleep(0.1)


def xdotool(command):
    subprocess.run(["xdotool", *command.split()], check=True)


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_the_view_fits_pans_and_zooms_about_the_pointer(display, tmp_path):
    # The agent is walled in on its goal, so that it stays there whatever the policy.
    write_files(tmp_path, draw("###.... #.#...." + " ###...." * 6, [8], [8]))
    files = "--param", f"map={tmp_path / 'a.map'}", "--param", f"scen={tmp_path / 'a.scen'}"
    with subprocess.Popen([sys.executable, "-m", "gdgym", "play", "mapf", *files]) as game:
        try:
            # Eight rows share 608 pixels, so a cell has 76. A reached goal is 0.92 cells wide.
            fitted = 640 - 2 * 76, 360 - 2.5 * 76, 0.92 * 76
            await_agent(*fitted)
            xdotool("mousemove 600 300 sleep 0.2 mousedown 1 mousemove 712 430 mouseup 1")
            await_agent(600, 300, 0.92 * 76)
            xdotool("mousemove 700 300 click 5")
            await_agent(700 - 100 / 1.2, 300, 0.92 * 76 / 1.2)
            xdotool("key f")
            await_agent(*fitted)
        finally:
            game.terminate()
