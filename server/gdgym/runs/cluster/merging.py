"""Joins what several workers played."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from gdgym.learn.collector import Harvest, Outcomes
from gdgym.learn.rollout import Rollout

_PLAIN_COLUMNS = ("kinds", "rewards", "states", "masks", "actions", "log_probs", "advice")


def merge_harvests(harvests: Sequence[Harvest]) -> Harvest:
    rollouts: dict[str, list[Rollout]] = defaultdict(list)
    outcomes: dict[str, Outcomes] = defaultdict(Outcomes)
    stats: dict[str, float] = defaultdict(float)
    for harvest in harvests:
        for name, rollout in harvest.rollouts.items():
            rollouts[name].append(rollout)
        for name, own in harvest.outcomes.items():
            outcomes[name].steps += own.steps
            outcomes[name].returns += own.returns
            outcomes[name].lengths += own.lengths
        for name, amount in harvest.stats.items():
            stats[name] += amount
    return Harvest(
        [*{spec.name: spec for harvest in harvests for spec in harvest.specs}.values()],
        {name: _merge_rollouts(parts) for name, parts in rollouts.items()},
        dict(outcomes),
        dict(stats),
        {match: record for harvest in harvests for match, record in harvest.records.items()},
    )


def _merge_rollouts(parts: Sequence[Rollout]) -> Rollout:
    """Agents are renumbered, so that no trajectory runs on into another worker's."""
    offsets = np.cumsum([0, *(part.agents[-1] + 1 for part in parts[:-1])])
    observations = zip(*(part.observations for part in parts), strict=True)
    return Rollout(
        agents=np.concatenate([p.agents + at for p, at in zip(parts, offsets, strict=True)]),
        observations=[np.concatenate(columns) for columns in observations],
        labels={name: np.concatenate([p.labels[name] for p in parts]) for name in parts[0].labels},
        **{name: np.concatenate([getattr(p, name) for p in parts]) for name in _PLAIN_COLUMNS},
    )
