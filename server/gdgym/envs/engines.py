"""The engines behind an environment: starting, seeding and closing them."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import numpy as np

from gdgym.engine.engine import DEFAULT_TIMEOUT, Engine
from gdgym.envs.actions import ActionLayout
from gdgym.envs.options import GameName, Options, games_for, launch_settings
from gdgym.errors import GdgymError, suggest
from gdgym.spec import BehaviorSpec

SURVEY_FRAMES = 1000
"""How long an agent may take to make its first decision."""
SEED_LIMIT = 1 << 31


@dataclass
class Role:
    """A behaviour, as the start of one engine's scene has it."""

    spec: BehaviorSpec
    ids: set[int]
    first_frame: int
    together: bool
    """Whether all its agents decided in that frame."""


class Engines:
    """They end on `close`, on an error, when this is collected, and when Python exits."""

    def __init__(
        self, game: GameName, options: Options, count: int | None = None, several: bool = False
    ) -> None:
        """Looks at the scene. With no `count`, it is one engine and by default one arena.

        Only with `several` may more than one behaviour be driven.
        """
        self._settings = launch_settings(options)
        if count is None and "arenas" not in self._settings:
            self._settings["max_arenas"] = 1
        self._games = games_for(game, count or 1, options)
        self._timeout = options.get("timeout", DEFAULT_TIMEOUT)
        self._random = np.random.default_rng()
        self._engines: list[Engine] = []
        self._closed = False
        self.has_begun = False
        """Whether a scene is under way, to be stepped."""
        self._running = ExitStack()
        weakref.finalize(self, self._running.close)
        with self.closing_on_error():
            self._start()
            names = _choose(self._engines[0], options.get("behavior"), several)
            self.roles = _survey(self._engines[0], names)
        self._settings["served"] = {name: role.spec.period for name, role in self.roles.items()}

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, index: int) -> Engine:
        return self._engines[index]

    def reload(self, seed: int | None) -> None:
        """Loads every scene afresh. With no seed, the last one's sequence goes on."""
        self._require_open()
        if seed is not None:
            self._random = np.random.default_rng(seed)
        with self.closing_on_error():
            if not self._engines:
                self._start()
            for engine in self._engines:
                engine.reset(self._settings | {"seed": int(self._random.integers(SEED_LIMIT))})
        self.has_begun = True

    def require_begun(self) -> None:
        self._require_open()
        if not self.has_begun:
            raise GdgymError("Call reset() first: at the start, and after an error.")

    @contextmanager
    def closing_on_error(self) -> Iterator[None]:
        """Ctrl+C too, as it may leave a message half read. `reload` starts the engines again."""
        try:
            yield
        except BaseException:
            self._stop()
            raise

    def close(self) -> None:
        self._closed = True
        self._stop()

    def _require_open(self) -> None:
        if self._closed:
            raise GdgymError("This environment has been closed. Make a new one.")

    def _start(self) -> None:
        for game in self._games:
            engine = Engine(game, self._settings | {"seed": 0}, timeout=self._timeout)
            self._engines.append(self._running.enter_context(engine))

    def _stop(self) -> None:
        self.has_begun = False
        self._engines = []
        self._running.close()


def _choose(engine: Engine, wanted: str | Sequence[str] | None, several: bool) -> dict[str, int]:
    """The behaviours to drive, with how many agents each has."""
    tally = engine.tally()
    present = tally.agents
    names = [wanted] if isinstance(wanted, str) else list(wanted or present)
    for name in names:
        if name not in present:
            raise GdgymError(f'The scene has no behavior "{name}". {suggest(name, present)}')
    if tally.godot_rl and len(present) > (len(set(names)) if several else 1):
        raise GdgymError(
            "A game that uses godot-rl's addon cannot play a policy by itself, and this one has "
            f"several: {', '.join(present)}. Drive them all, with gdgym.ParallelEnv."
        )
    if len(names) > 1 and not several:
        raise GdgymError(
            f"This environment drives one behavior, and there are several: {', '.join(names)}. "
            f'Choose one, as in behavior="{names[0]}", or use gdgym.ParallelEnv for them all.'
        )
    return {name: present[name] for name in names}


def _survey(engine: Engine, counts: dict[str, int]) -> dict[str, Role]:
    """Plays until every agent has decided, since only that shows its spec and its id."""
    roles: dict[str, Role] = {}
    for number in range(SURVEY_FRAMES):
        frame = engine.frame()
        for block in frame:
            name = block.spec.name
            if name in counts and block.deciding:
                role = Role(block.spec, set(), number, block.deciding >= counts[name])
                roles.setdefault(name, role).ids.update(block.deciding_ids.tolist())
        if all(name in roles and len(roles[name].ids) >= counts[name] for name in counts):
            break
        engine.act(
            [
                ActionLayout(b.spec).permit(
                    np.zeros((b.deciding, b.spec.action_width), np.float32), b.masks
                )
                for b in frame
            ]
        )
    for name in counts.keys() - roles.keys():
        raise GdgymError(
            f'No agent of "{name}" decided in the first {SURVEY_FRAMES:,} turns, so its spaces are '
            "unknown. Leave it out with behavior=..., or use gdgym.train."
        )
    return {name: roles[name] for name in counts}
