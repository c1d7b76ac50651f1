import subprocess
import sys

import pytest

from gdgym.errors import GdgymError
from gdgym.runs.config import TrainConfig, merge
from gdgym.runs.config_file import read_toml, validate

TEXT = 'algo = "a2c"\n\n[learning]\ngamma = 0.9\n\n[params]\nname = "é"\nhard = true\n'


def load(tmp_path, content):
    path = tmp_path / "config.toml"
    path.write_bytes(content)
    return validate(TrainConfig, read_toml(path))


@pytest.mark.parametrize(
    "content",
    [TEXT.encode(), TEXT.replace("\n", "\r\n").encode("utf-8-sig")],
    ids=["plain", "Notepad"],
)
def test_a_config_is_read(tmp_path, content):
    config = load(tmp_path, content)
    assert (config.algo, config.learning.gamma) == ("a2c", 0.9)
    assert config.launch()["params"] == {"name": "é", "hard": "true"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"stpes = 5", 'no setting "stpes". Did you mean "steps"?'),
        (b"[learning]\ngama = 0.9", r'Did you mean "gamma"\?'),
        (b"[learning]\nlr = 0.9", "Choose from: .*clip_range, .*value_coef.$"),
        (b"[params]\ng = { min = 3, mx = 4 }", "Write the range params.g as"),
        (b"[network]\nhidden = 64", "Write a list"),
        (b"[curriculum]\nparams = {}", "in double brackets"),
        (b"learning_rate = 0.1", r'Did you mean "learning_rate" under \[learning\]?'),
        (b"[network]\nseed = 1", 'Did you mean "seed" at the top?'),
        (b"[learning]\ngamma = 2", "learning.gamma is 2.*less than or equal to 1"),
        (b"[learning]\ngamma = nan", "learning.gamma is nan"),
        (b'algo = "dqn"', "'ppo' or 'a2c'"),
        (b"steps = ", "not valid TOML.*line 1|not valid TOML.*end of document"),
        (TEXT.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_config_names_the_cause(tmp_path, content, message):
    with pytest.raises(GdgymError, match=message):
        load(tmp_path, content)


def test_options_amend_a_file_table_by_table():
    merged = merge({"seed": 1, "params": {"a": 1, "b": 2}}, {"seed": None, "params": {"b": 3}})
    assert merged == {"seed": 1, "params": {"a": 1, "b": 3}}


@pytest.mark.parametrize("arguments", [["--help"], ["train", "--help"], ["check", "ball_chase"]])
def test_torch_is_loaded_only_for_training(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "gdgym", *arguments]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "gdgym.cli" in imported and "torch" not in imported
