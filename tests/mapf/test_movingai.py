from pathlib import Path

import pytest

from gdgym.errors import GdgymError
from gdgym.mapf.movingai import read_instance

MAP = "type octile\nheight 3\nwidth 4\nmap\n..@.\n.TOW\nS.G.\n"
SCEN = "version 1\n0\ta.map\t4\t3\t0\t0\t3\t2\t4.4\n1\ta.map\t4\t3\t1\t2\t1\t0\t2\n"
BENCHMARK = Path(__file__).parents[3] / "shared/data/movingai"


@pytest.fixture
def read(tmp_path):
    def read(map_text=MAP, scenario=SCEN, agents=2, encoding="utf-8"):
        files = tmp_path / "carte été [1].map", tmp_path / "a b.scen"
        for file, text in zip(files, (map_text, scenario), strict=True):
            file.write_bytes(text.encode(encoding))
        return read_instance(*files, agents)

    return read


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\t", "   "),
        lambda text: text.replace("version 1", "Version 1.0"),
        lambda text: text.replace("version 1\n", ""),
        lambda text: "\n" + text.replace("\n", " \t\n\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("height 3\nwidth 4\nmap", "WIDTH\t4\nHeight  3\nMap"),
        lambda text: text.replace("a.map", "C:\\my maps\\level 2 b.map"),
    ],
)
def test_files_read_the_same_however_they_were_saved(read, save):
    instance = read(save(MAP), save(SCEN))
    assert instance.walls.tolist() == [[0, 0, 1, 0], [0, 1, 1, 1], [0, 0, 0, 0]]
    assert (instance.starts.tolist(), instance.goals.tolist()) == ([0, 9], [11, 1])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".TOW", "\n.TO", r"map, line 7: this row has 3 cells, but the width is 4"),
        (".TOW", ".T#W", r"map, line 6: unknown character '#' in column 3"),
        ("S.G.\n", "", r"map, line 6: the map has 2 rows, but the height is 3"),
        ("S.G.\n", "S.G.\n....\n....\n", r"map, line 8: the map has 5 rows"),
        ("height 3", "height 99999", r"map, line 2: .* from 1 to 2,048"),
        ("width 4", "width four", r"map, line 3: the width is 'four'"),
        ("width 4\n", "", r"map, line 3: the header has no width"),
        (MAP, "", r"map, line 1: the file is empty"),
        (MAP, SCEN, r"map, line 1: 'version 1' does not belong"),
        (SCEN, MAP, r"scen, line 1: expected 9 columns"),
        ("version 1", "version 2", r"scen, line 1: .* Use version 1"),
        ("1\t2\t1\t0", "1\t1\t1\t0", r"scen, line 3: the start \(1, 1\) is in a wall"),
        ("1\t2\t1\t0", "1\t2\t2\t0", r"scen, line 3: the goal \(2, 0\) is in a wall"),
        ("1\t2\t1\t0", "-1\t2\t1\t0", r"scen, line 3: the start \(-1, 2\) is off the map"),
        ("1\t2\t1\t0", "1\t2\t1\t3", r"scen, line 3: the goal \(1, 3\) is off the map"),
        ("1\t2\t1\t0", "0\t0\t1\t0", r"scen, line 3: .* is also the start on line 2"),
        ("1\t2\t1\t0", "1\t2\t3\t2", r"scen, line 3: .* is also the goal on line 2"),
        ("1\t2\t1\t0", "1\t2\t3\t0", r"scen, line 3: the goal \(3, 0\) is unreachable"),
        ("1\t2\t1\t0", "1\t2.5\t1\t0", r"scen, line 3: '2.5' is not a whole number"),
        ("4\t3\t1", "3\t4\t1", r"scen, line 3: this is for a map 3 wide and 4 high"),
        ("1\ta.map\t4\t3\t1\t2\t1\t0\t2\n", "", r"scen, line 2: .* after 1 agents, but 2"),
    ],
)
def test_a_mistake_is_named_with_its_line(read, old, new, message):
    with pytest.raises(GdgymError, match=message):
        read(MAP.replace(old, new), SCEN.replace(old, new))


def test_only_the_lines_asked_for_count(read):
    assert read(scenario=SCEN + "nonsense\n", agents=1).starts.tolist() == [0]
    assert read(agents=None).agents == 2


def test_what_cannot_be_read_is_refused(read, tmp_path):
    with pytest.raises(GdgymError, match="Save it as UTF-8"):
        read(encoding="utf-16")
    with pytest.raises(GdgymError, match="more than 16 MB"):
        read("." * (17 << 20))
    with pytest.raises(GdgymError, match="Ask for 1 to 100,000"):
        read(agents=0)
    with pytest.raises(GdgymError, match="Cannot read"):
        read_instance(tmp_path / "none.map", tmp_path / "none.scen")


@pytest.mark.skipif(not BENCHMARK.is_dir(), reason="needs the MovingAI files in ../shared/data")
def test_a_benchmark_map_that_is_not_square():
    instance = read_instance(BENCHMARK / "maps/den312d.map", BENCHMARK / "scen/den312d-even-1.scen")
    assert instance.walls.shape == (81, 65)
    assert (instance.starts[0], instance.goals[0]) == (54 * 65 + 29, 8 * 65 + 28)
