"""Copies an example out of the installation, since Godot writes into a project."""

import hashlib
from pathlib import Path

from filelock import FileLock

from gdgym.engine import bundled
from gdgym.engine.cache import cache_folder


def stage_example(name: str) -> Path:
    """Returns a project with the addon and this example, in a folder keyed by their content."""
    sources = [
        bundled.PROJECT / "project.godot",
        *bundled.files_under(bundled.PROJECT / bundled.ADDON),
        *bundled.files_under(bundled.PROJECT / "examples" / name),
    ]
    contents = {path.relative_to(bundled.PROJECT): path.read_bytes() for path in sources}
    digest = hashlib.sha256()
    for relative, content in contents.items():
        digest.update(relative.as_posix().encode() + hashlib.sha256(content).digest())
    project = cache_folder() / "examples" / f"{name}-{digest.hexdigest()[:16]}"
    project.mkdir(parents=True, exist_ok=True)
    complete = project / ".staged"
    with FileLock(project / ".lock"):
        if not complete.exists():
            for relative, content in contents.items():
                (project / relative).parent.mkdir(parents=True, exist_ok=True)
                (project / relative).write_bytes(content)
            complete.touch()
    return project
