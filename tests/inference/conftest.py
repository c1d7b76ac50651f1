import pytest

from gdgym.engine.find import find_godot
from inference.runtime import Runtime


@pytest.fixture(scope="session")
def runtime(tmp_path_factory):
    return Runtime(find_godot(), tmp_path_factory.mktemp("inference"))


@pytest.fixture(scope="session")
def release_runtime(tmp_path_factory):
    template = find_godot().with_name("godot-template-release")
    if not template.exists():
        pytest.skip(f"needs the release template at {template}")
    return Runtime(template, tmp_path_factory.mktemp("release"), is_template=True)
