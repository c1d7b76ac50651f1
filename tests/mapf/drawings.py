"""Instances drawn as text."""

import numpy as np

from gdgym.mapf.instance import Instance


def draw(rows, starts, goals):
    """`rows` are split by spaces, with # for a wall. Starts and goals are cell numbers."""
    walls = np.array([[cell == "#" for cell in row] for row in rows.split()])
    return Instance(walls, np.array(starts, np.int32), np.array(goals, np.int32))


def write_files(folder, instance):
    """The options that hand it to `gdgym mapf solve`."""
    height, width = instance.walls.shape
    rows = "".join("".join(".@"[int(wall)] for wall in row) + "\n" for row in instance.walls)
    (folder / "a.map").write_text(f"type octile\nheight {height}\nwidth {width}\nmap\n{rows}")
    lines = [
        f"0\ta.map\t{width}\t{height}\t{s % width}\t{s // width}\t{g % width}\t{g // width}\t0\n"
        for s, g in zip(instance.starts, instance.goals, strict=True)
    ]
    (folder / "a.scen").write_text("version 1\n" + "".join(lines))
    return "--map", folder / "a.map", "--scen", folder / "a.scen"
