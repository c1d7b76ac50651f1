"""Losses beside the policy's own: imitation, validity and labels."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from gdgym.errors import GdgymError, suggest
from gdgym.learn.expert import ADD_LABEL
from gdgym.learn.policy import Policy
from gdgym.learn.rollout import Rollout
from gdgym.learn.settings import ImitationSettings, LearningSettings
from gdgym.spec import BehaviorSpec


@dataclass(frozen=True)
class Minibatch:
    """Steps, and what the policy now makes of them. Padding is already dropped."""

    rows: Tensor
    """Where each step is in the rollout."""
    features: Tensor
    outputs: Tensor
    masks: Tensor
    own: Tensor
    """1 for a step that the policy took, and 0 for a demonstrated one."""
    progress: float

    def rows_of(self, column: np.ndarray) -> Tensor:
        """These steps of one of the rollout's columns, on the learner's device."""
        return torch.from_numpy(column)[self.rows.cpu()].to(self.rows.device)


ExtraLoss = Callable[[Policy, Rollout, Minibatch], Tensor]


def configured_losses(
    spec: BehaviorSpec, learning: LearningSettings, imitation: ImitationSettings | None
) -> dict[str, ExtraLoss]:
    losses: dict[str, ExtraLoss] = {}
    if imitation and imitation.coef:
        losses["imitation_loss"] = partial(_imitation, imitation)
    if learning.validity_coef and spec.mask_width:
        losses["validity_loss"] = partial(_validity, learning.validity_coef)
    names = [label.name for label in spec.labels]
    for name in learning.predicted_labels:
        if name not in names:
            hint = suggest(name, names) if names else ADD_LABEL
            raise GdgymError(f'label_coefs names "{name}", which "{spec.name}" lacks. {hint}')
        losses[f"label_loss/{name}"] = partial(_label, name, learning.label_coefs[name])
    return losses


def _imitation(
    settings: ImitationSettings, policy: Policy, rollout: Rollout, batch: Minibatch
) -> Tensor:
    advice = batch.rows_of(rollout.advice)
    advised = ~advice.isnan().any(-1)
    advice = advice.nan_to_num()
    # An expert may take what the mask forbids, as when it plays by other rules.
    masks = batch.masks.clone()
    for place in policy.distribution.places:
        if place.is_discrete:
            masks[:, place.own].scatter_(1, advice[:, place.action].long(), 1)
    log_probs = policy.distribution.log_prob(batch.outputs, masks, advice)
    return -settings.coef_at(batch.progress) * (log_probs * advised).mean()


def _validity(coef: float, policy: Policy, _: Rollout, batch: Minibatch) -> Tensor:
    """Teaches each logit, through a sigmoid, whether its choice is allowed."""
    places = [place for place in policy.distribution.places if place.is_discrete]
    logits = torch.cat([batch.outputs[:, place.output] for place in places], -1)
    return coef * _cross_entropy(logits, batch.masks, batch.own)


def _label(name: str, coef: float, policy: Policy, rollout: Rollout, batch: Minibatch) -> Tensor:
    if name not in rollout.labels:  # A resumed behaviour that was not there at the start.
        raise GdgymError(f'"{policy.spec.name}" no longer has the label "{name}". {ADD_LABEL}')
    wanted = batch.rows_of(rollout.labels[name])
    if wanted.min() < 0 or wanted.max() > 1:
        raise GdgymError(f'The label "{name}" must be from 0 to 1 to be predicted. Scale it.')
    return coef * _cross_entropy(policy.predict_label(name, batch.features), wanted, batch.own)


def _cross_entropy(logits: Tensor, wanted: Tensor, own: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits, wanted.float(), own[:, None]) * logits.shape[1]
