"""RLCrowd, in a real game."""

import re
from pathlib import Path

import pytest

from gdgym.engine import bundled
from gdgym.engine.importing import import_if_needed
from scenes import gdscript
from shipping import output_of

GAME = Path(__file__).with_name("crowd_game.gd").read_text(encoding="utf-8")
PAGE = Path(__file__).parents[2] / "docs" / "crowds.md"


def check_step(moves):
    pairs = {(tuple(before), tuple(after)) for before, after, _ in moves}
    assert len({after for _, after in pairs}) == len(moves), "two share a cell"
    for before, after, is_floor in moves:
        if before != after:
            assert abs(before[0] - after[0]) + abs(before[1] - after[1]) == 1, "a jump"
            assert (tuple(after), tuple(before)) not in pairs, "a swap"
            assert is_floor, "a step into a wall"


@pytest.fixture
def run(project, godot):
    """Plays a script, and checks each of its steps and errors. Returns what it said."""

    def play(source, errors=()):
        scene = project.built(GAME + gdscript(source))
        import_if_needed(godot, project.folder)
        lines, logged = output_of(godot, "--path", project.folder, scene)
        assert len(logged) == len(errors), logged
        assert all(part in line for part, line in zip(errors, logged, strict=True)), logged
        play.steps = [line["moves"] for line in lines if isinstance(line, dict)]
        for moves in play.steps:
            check_step(moves)
        *said, last = (line for line in lines if not isinstance(line, dict))
        assert last == "done"
        return said

    return play


def test_the_page_opens_with_a_script_that_works(run, project):
    example = re.search(r"```gdscript\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)[1]
    assert len(example.splitlines()) <= 15
    icon = '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>'
    (project.folder / "icon.svg").write_text(icon)
    said = run(f"""
        func play():
            draw_map("..... .#.#. .....")
            var own = layer.duplicate(0)
            own.get_child(0).free()
            own.set_script(load("res://{project.write(".gd", example).name}"))
            add_child(own)
            say(own.unit.position)
            var click = InputEventMouseButton.new()
            click.pressed = true
            click.button_index = MOUSE_BUTTON_LEFT
            click.position = Vector2(5, 20)
            get_viewport().push_input(click, true)
            await own.crowd.arrived
            say(own.unit.position)
    """)
    assert said == [[40, 24], [8, 24]]


def test_a_unit_glides_whatever_the_transforms_and_holds_while_paused(run):
    said = run("""
        func play():
            draw_map("....", Vector2i(-2, -1))
            layer.transform = Transform2D(PI / 2, Vector2(2, 2), 0, Vector2(100, 0))
            var parent = Node2D.new()
            parent.transform = Transform2D(1.0, Vector2(3, 3), 0, Vector2(7, 9))
            add_child(parent)
            var unit = Node2D.new()
            parent.add_child(unit)
            unit.global_position = Vector2(110, -40)
            crowd.steps_per_second = 6
            crowd.add_unit(unit)
            say(unit.global_position.round())
            crowd.set_goal(unit, Vector2i(1, -1))
            await steps(1)
            await frames(6)
            say(unit.global_position)
            get_tree().paused = true
            await frames(30)
            get_tree().paused = false
            crowd.steps_per_second = 0
            await frames(30)
            say(unit.global_position)
            crowd.steps_per_second = 6
            await crowd.arrived
            say(unit.global_position.round())
    """)
    start, halfway, held, end = said
    assert (start, end) == ([116, -48], [116, 48])
    assert halfway == held == pytest.approx([116, -32], abs=3.3)


def test_what_is_a_wall(run):
    said = run("""
        func play():
            draw_map(".#O_.")
            var show = func(): say(range(6).map(func(x): return int(crowd.is_wall(Vector2i(x, 0)))))
            show.call()
            crowd.empty_is_wall = false
            show.call()
            crowd.wall_data = "solid"
            show.call()
    """)
    assert said == [[0, 1, 1, 1, 0, 1], [0, 1, 1, 0, 0, 1], [0, 0, 1, 0, 0, 1]]


def test_a_group_added_on_one_cell_and_sent_to_a_wall_gathers_on_its_side(run):
    starts, goals, cells, arrivals = run("""
        func play():
            draw_map(".......#... .......#... .......#... .......#... ...........")
            for i in 9:
                spawn(Vector2i(1, 2), Vector2i(6, 1))
            spawn(Vector2i(0, 0), Vector2i(7, 3))
            say(units.map(crowd.get_cell))
            say(units.map(crowd.get_goal))
            await steps(60)
            say(units.map(crowd.get_cell))
            say(arrivals.map(units.find))
    """)
    assert all(abs(x - 1) + abs(y - 2) <= 2 for x, y in starts[:9])
    assert all(x <= 6 and 6 - x + abs(y - 1) <= 3 for x, y in goals[:9])
    assert goals[9] == [7, 4]
    assert cells == goals
    assert sorted(arrivals) == list(range(10))


def test_units_trade_goals_and_one_that_steps_aside_arrives_only_once(run):
    said = run("""
        func play():
            draw_map("....... ###.###")
            var left = spawn(Vector2i(0, 0))
            var right = spawn(Vector2i(6, 0))
            spawn(Vector2i(3, 1), Vector2i(3, 0))
            put(Vector2i(3, 2), ".")
            put(Vector2i(3, 3), ".")
            await crowd.arrived
            crowd.set_goal(left, Vector2i(6, 0))
            crowd.set_goal(right, Vector2i(0, 0))
            await steps(100)
            say(units.map(crowd.get_cell))
            say(arrivals.size())
    """)
    assert said == [[[6, 0], [0, 0], [3, 0]], 3]


@pytest.mark.parametrize("signal", ["process_frame", "physics_frame"])
def test_a_goal_given_in_every_frame_is_announced_once(run, signal):
    said = run(f"""
        func play():
            Engine.physics_ticks_per_second = {240 if signal == "process_frame" else 15}
            draw_map("....#")
            var unit = spawn(Vector2i(0, 0))
            for goal in [Vector2i(2, 0), Vector2i(4, 0)]:
                for i in 40:
                    crowd.set_goal(unit, goal)
                    await get_tree().{signal}
                say(arrivals.size())
            await steps(5)
            crowd.steps_per_second = 1000
            for i in 3:
                crowd.set_goal(unit, Vector2i(4, 0))
                await crowd.arrived
            say(arrivals.size())
    """)
    assert said == [1, 2, 5]


def test_a_cleared_layer_is_not_searched_for_each_unit_and_goals_outlast_it(run):
    share_of_time, goals = run("""
        func play():
            fill(100, 100)
            for x in 41:
                spawn(Vector2i(x, 0))
            layer.clear()
            var start = Time.get_ticks_usec()
            await frames(20)
            var first = Time.get_ticks_usec() - start
            var times = []
            for unit in units:
                start = Time.get_ticks_usec()
                crowd.get_goal(unit)
                times.append(Time.get_ticks_usec() - start)
            times.sort()
            say(float(times[20]) / first)
            fill(100, 100)
            say(units.map(crowd.get_goal))
    """)
    assert share_of_time < 0.002
    assert goals == [[x, 0] for x in range(41)]


def test_a_unit_waits_for_a_way_follows_a_growing_map_and_steps_out_of_a_wall(run):
    said = run("""
        func play():
            draw_map("..#..")
            var unit = spawn(Vector2i(0, 0), Vector2i(4, 0))
            await steps(10)
            say([crowd.get_cell(unit), arrivals.size()])
            draw_map(".... .##. .##.", Vector2i(0, -3))
            await steps(20)
            say([crowd.get_cell(unit), arrivals.size()])
            put(Vector2i(4, 0), "O")
            await steps(8)
            say([crowd.get_cell(unit), arrivals.size()])
    """)
    assert said == [[[0, 0], 0], [[4, 0], 1], [[3, 0], 1]]


def test_constant_change_starves_nobody_on_a_tiny_budget(run):
    said = run("""
        func play():
            fill(60, 60)
            crowd.budget_msec = 0.1
            var walker = spawn(Vector2i(0, 30), Vector2i(59, 30))
            var chaser = spawn(Vector2i(0, 0))
            await steps(20)
            for y in range(25, 36):
                put(Vector2i(40, y), "#")
            var frame = 0
            while not walker in arrivals or crowd.get_cell(chaser).x < 59:
                frame += 1
                put(Vector2i(5, 59), ".#"[frame / 20 % 2])
                crowd.set_goal(chaser, Vector2i(59, frame % 2))
                await frames(1)
            say(crowd.get_cell(walker))
    """)
    assert said == [[59, 30]]


def test_the_game_may_do_anything_in_the_signals(run):
    said = run("""
        func play():
            fill(6, 4)
            for y in 4:
                spawn(Vector2i(0, y), Vector2i(2, y))
            await crowd.arrived  # All four get there in this step.
            units[1].free()
            crowd.remove_unit(units[1])
            crowd.set_goal(units[2], Vector2i(5, 3))
            await steps(1)
            say(arrivals.size())
            await crowd.arrived
            say(crowd.get_cell(arrivals[-1]))
            while units:
                units[0].free()
            await frames(5)
            spawn(Vector2i(0, 0), Vector2i(1, 0))
            await steps(1)
            units[0].free()
            spawn(Vector2i(3, 3), Vector2i(4, 3))
            await crowd.arrived
            say(crowd.get_cell(units[0]))
            layer.queue_free()
            await frames(5)
    """)
    assert said == [1, [5, 3], [4, 3]]


def test_each_mistake_is_one_error(run):
    errors = ["no tiles", "not in the tree", "already has", "lacks", "no free cell"]
    errors += ["side of over 1024", "cells times units", "four neighbours", "no tile map"]
    said = run(
        """
        func play():
            spawn(Vector2i.ZERO)
            draw_map("..")
            crowd.add_unit(null)
            crowd.add_unit(spawn(Vector2i.ZERO))
            crowd.set_goal(self, Vector2i.ZERO)
            crowd.get_cell(self)
            for i in 3:
                spawn(Vector2i.ZERO)
            say(units.size())
            put(Vector2i(1024, 0), ".")
            await steps(2)
            put(Vector2i(1024, 0), "_")
            fill(20, 20)
            for i in 63:
                spawn(Vector2i(i % 20, i / 20))
            put(Vector2i(1023, 1023), ".")
            await steps(2)
            say(crowd.is_wall(Vector2i(1023, 1023)))
            layer.tile_set.tile_shape = TileSet.TILE_SHAPE_HEXAGON
            await frames(5)
            say(crowd._get_configuration_warnings().size())
            crowd.reparent(self)
            await frames(5)
        """,
        errors,
    )
    assert said == [2, True, 1]


CROSSING = """
    func play():
        fill(8, 8)
        %s
        for i in 16:
            spawn(Vector2i(i %% 8, i / 8), Vector2i(7 - i %% 8, 7 - i / 8))
        say(await all_get_home())
"""


def test_a_model_steers_and_a_wrong_or_cleared_one_leaves_the_plain_shield(run):
    def steps_with(line, errors=()):
        assert run(CROSSING % line, errors) == [True]
        return run.steps

    plain = steps_with("crowd.model = load(MODEL); crowd.model = null")
    assert steps_with("crowd.model = load(MODEL)") != plain
    wrong = (bundled.MODELS / "ball_chase" / "ball_chase.onnx").as_posix()
    line = f'crowd.model = RLModel.load_file("{wrong}")'
    assert steps_with(line, ["where a guided model observes hints"]) == plain


@pytest.mark.parametrize("model", ["null", "load(MODEL)"])
def test_nobody_collides_while_all_changes_and_all_arrive_once_it_stops(run, model):
    home, unannounced = run(f"""
        var waiting = {{}}

        func anywhere():
            return Vector2i(randi_range(-2, 15), randi_range(-2, 15))

        func send(unit):
            waiting[unit.get_instance_id()] = true
            crowd.set_goal(unit, anywhere())

        func play():
            fill(14, 14)
            crowd.model = {model}
            crowd.arrived.connect(func(unit): waiting.erase(unit.get_instance_id()))
            for frame in 600:
                while units.size() < 40:
                    send(spawn(anywhere()))
                for i in 3:
                    put(anywhere() - Vector2i(frame / 50, 0), "........#O_"[randi() % 11])
                send(units.pick_random())
                if frame % 5 == 0:
                    units.pick_random().free()
                await frames(1)
            for y in range(-2, 16):  # Pillars, so that every goal can be reached.
                for x in range(-14, 16):
                    put(Vector2i(x, y), "#" if x % 3 == 0 and y % 3 == 0 else ".")
            say(await all_get_home())
            say(units.filter(func(unit): return waiting.has(unit.get_instance_id())).size())
    """)
    assert sum(before != after for moves in run.steps for before, after, _ in moves) > 3000
    assert (home, unannounced) == (True, 0)
