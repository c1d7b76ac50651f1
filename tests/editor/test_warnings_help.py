"""Every public class has whole F1 help, and an icon if it is a node or a resource."""

import re
import subprocess
from xml.etree import ElementTree

import pytest

from gdgym.engine import bundled
from scenes import Project

ADDON = bundled.PROJECT / bundled.ADDON
KINDS = ("method", "member", "signal", "constant")
STYLES = {"b", "i", "br", "kbd"}
SOURCES = {
    found[1]: path
    for path in ADDON.rglob("*.gd")
    if (found := re.search(r"class_name (\w+)", path.read_text(encoding="utf-8")))
}


@pytest.fixture(scope="module")
def pages(tmp_path_factory, godot):
    """The engine's classes and ours, by name."""
    project = Project(tmp_path_factory.mktemp("help")).folder
    out = tmp_path_factory.mktemp("pages")
    ours = ["--doctool", out, "--gdscript-docs", "res://addons/gdgym"]
    for options in (["--import"], ours, ["--doctool", out]):
        subprocess.run([godot, "--headless", "--path", project, *options], capture_output=True)
    roots = (ElementTree.parse(path).getroot() for path in out.rglob("*.xml"))
    return {root.get("name"): root for root in roots}


def lineage(pages, name):
    while name in pages:
        yield name
        name = pages[name].get("inherits")


def exists(pages, own, kind, target):
    owner, _, name = target.rpartition(".")
    path = f".//constant[@enum='{name}']" if kind == "enum" else f".//{kind}[@name='{name}']"
    return any(pages[page].find(path) is not None for page in lineage(pages, owner or own))


@pytest.mark.parametrize("name", SOURCES)
def test_all_that_help_lists_is_described(pages, name):
    assert pages[name].findtext("brief_description").strip()
    bare = [e for e in pages[name].iter() if e.tag in KINDS and not "".join(e.itertext()).strip()]
    assert [e.get("name") for e in bare if not e.get("name").startswith(("_", "@"))] == []


@pytest.mark.parametrize("name", SOURCES)
def test_no_link_is_broken(pages, name):
    for entry in pages[name].iter():
        texts = [entry.text] if entry.tag in ("member", "constant") else []
        texts += [child.text for child in entry if child.tag.endswith("description")]
        prose = re.sub(r"(?s)\[(code|codeblock)\].*?\[/\1\]", "", " ".join(filter(None, texts)))
        for tag, target in re.findall(r"\[/?(\w+) ?([^\]]*)\]", prose):
            if tag == "param":
                assert entry.find(f"param[@name='{target}']") is not None, target
            elif target:
                assert exists(pages, name, tag, target), target
            else:
                assert tag in STYLES or tag in pages


def test_nodes_and_resources_have_icons_that_follow_the_editor(pages):
    placed = [name for name in SOURCES if {"Node", "Resource"} & set(lineage(pages, name))]
    assert "RLAgent" in placed
    for name in placed:
        icon = re.search(r'@icon\("(.*)"\)', SOURCES[name].read_text(encoding="utf-8"))
        assert icon, name
        settings = (SOURCES[name].parent / f"{icon[1]}.import").read_text()
        assert "scale_with_editor_scale=true" in settings
        assert "convert_colors_with_editor_theme=true" in settings
