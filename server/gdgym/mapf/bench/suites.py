"""The two tests, each as the instances that it sets and the report that it gives."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from gdgym.errors import GdgymError
from gdgym.mapf.bench import protocol
from gdgym.mapf.bench.data import Folder, Generated
from gdgym.mapf.bench.pogema_data import PogemaFolder, set_names
from gdgym.mapf.bench.pogema_report import PogemaReport
from gdgym.mapf.bench.primal_report import PrimalReport
from gdgym.mapf.bench.report import Report
from gdgym.mapf.bench.results import AnyCell
from gdgym.mapf.bench.scores import Score
from gdgym.mapf.bench.settings import BenchSettings
from gdgym.mapf.instance import Instance

Tasks = Iterator[tuple[str, AnyCell, list[Instance]]]
"""What each solver is to solve in each chosen cell."""


class PrimalSuite:
    def __init__(self, settings: BenchSettings) -> None:
        _check_teams(settings.teams, protocol.TEAMS)
        self._settings = settings
        self._data = Folder(settings.data) if settings.data else Generated(settings.seed)
        self.identity, self._published = self._data.identity(), self._data.published()

    def tasks(self) -> Tasks:
        settings = self._settings
        choices = settings.sizes, settings.densities, settings.teams
        for cell in protocol.CELLS:
            if all(map(_is_chosen, cell, choices)):
                counts = {s: settings.instances or cell.instances(s) for s in settings.solvers}
                instances = self._data.instances(cell, max(counts.values()))
                yield from ((solver, cell, instances[:n]) for solver, n in counts.items())

    def report(self, scores: Mapping[str, Score]) -> Report:
        return PrimalReport(scores, self._published)


class PogemaSuite:
    def __init__(self, folder: Path, settings: BenchSettings) -> None:
        if settings.sizes or settings.densities:
            raise GdgymError("POGEMA's sets have no --sizes or --densities. Choose with --teams.")
        self._settings = settings
        self._data = PogemaFolder(folder)
        _check_teams(settings.teams, {cell.agents for cell in self._data.instances})
        self.identity, self._published = self._data.identity(), self._data.published()

    def tasks(self) -> Tasks:
        settings = self._settings
        for cell, instances in self._data.instances.items():
            if _is_chosen(cell.agents, settings.teams):
                for solver in dict.fromkeys(settings.solvers):
                    yield solver, cell, instances[: settings.instances]

    def report(self, scores: Mapping[str, Score]) -> Report:
        return PogemaReport(scores, self._published)


Suite = PrimalSuite | PogemaSuite


def open_suite(settings: BenchSettings) -> Suite:
    if settings.data and set_names(settings.data):
        return PogemaSuite(settings.data, settings)
    return PrimalSuite(settings)


def _is_chosen(value: float, chosen: Sequence[float]) -> bool:
    return not chosen or value in chosen


def _check_teams(chosen: Sequence[int], known: Collection[int]) -> None:
    if unknown := [team for team in chosen if team not in known]:
        teams = " ".join(map(str, sorted(known)))
        raise GdgymError(f"This test has no team of {unknown[0]}. Choose --teams from {teams}.")
