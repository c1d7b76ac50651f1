import pytest

from gdgym.engine.find import find_godot
from inference.runtime import Runtime


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    return Runtime(find_godot(), tmp_path_factory.mktemp("inference"))
