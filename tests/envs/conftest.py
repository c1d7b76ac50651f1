from contextlib import ExitStack

import pytest
from scripted import scripted_scene


@pytest.fixture(scope="session")
def scene(project):
    return scripted_scene(project)


@pytest.fixture
def make(scene):
    """Opens an environment on the scripted scene, for this test."""
    with ExitStack() as running:
        yield lambda kind, cast, **options: running.enter_context(
            kind(scene, params={"cast": cast}, **options)
        )
