import pytest
from worlds import Lab

from gdgym.engine.importing import import_if_needed
from scenes import Project


@pytest.fixture(scope="session")
def lab(tmp_path_factory, godot):
    """It has a project to itself, since it changes the physics engine."""
    project = Project(tmp_path_factory.mktemp("lab"))
    import_if_needed(godot, project.folder)
    return Lab(godot, project)


@pytest.fixture(scope="module", params=["2D", "GodotPhysics3D", "Jolt Physics"])
def world(request):
    return request.param
