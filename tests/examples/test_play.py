"""Ball Chase in a real window."""

import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
from matplotlib.image import imread
from PIL import ImageGrab

from waits import wait_until

BALL = (0x5C, 0xBC, 0xFF)


def find_ball(picture):
    """Its centre as (x, y), or None."""
    ys, xs = np.nonzero((np.abs(picture[..., :3].astype(int) - BALL) < 3).all(-1))
    return np.array([xs.mean(), ys.mean()]) if len(xs) > 500 else None


def test_play_shows_the_policy_moving(cli, display, tmp_path):
    assert cli("play", "ball_chase", "--record", "f.png", "--seconds", 0.5, "--seed", 1).code == 0
    frames = sorted(tmp_path.glob("f*.png"))
    first, last = (find_ball(imread(frames[index]) * 255) for index in (2, -1))
    assert len(frames) in range(29, 34)
    assert np.linalg.norm(last - first) > 50


@pytest.mark.skipif(not shutil.which("xdotool"), reason="needs xdotool")
def test_the_arrow_keys_take_over(display):
    def ball():
        return find_ball(np.array(ImageGrab.grab()))

    def is_still():
        before = ball()
        time.sleep(0.5)
        return np.linalg.norm(ball() - before) < 1

    with subprocess.Popen([sys.executable, "-m", "gdgym", "play", "ball_chase"]) as game:
        try:
            wait_until(lambda: ball() is not None)
            subprocess.run(["xdotool", "mousemove", "600", "300", "key", "Left"], check=True)
            wait_until(is_still)
            start = ball()
            subprocess.run(["xdotool", "keydown", "Down"], check=True)
            wait_until(lambda: np.linalg.norm(ball() - start) > 10)
            subprocess.run(["xdotool", "keyup", "Down"], check=True)
        finally:
            game.terminate()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_play_without_a_display_says_what_to_do(cli, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    assert "xvfb-run" in cli("play", "ball_chase").error
