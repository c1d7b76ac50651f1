"""PPO and A2C: stable-baselines3's classes, around one update that works on sequences."""

import copy
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import stable_baselines3 as sb3
import torch
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.utils import explained_variance, update_learning_rate
from torch import Tensor

from gdgym.errors import DivergedError
from gdgym.learn.device import CPU, explain_out_of_memory
from gdgym.learn.losses import ExtraLoss, Minibatch
from gdgym.learn.policy import Policy, tensors_under
from gdgym.learn.rollout import Rollout
from gdgym.learn.settings import Algorithm, LearningSettings

FINAL_LEARNING_RATE_SHARE = 0.05
MAX_LAG_WEIGHT = 2.0
ROWS_AT_ONCE = 2048  # Bounds the memory that images take as floats.
MIN_MINIBATCH = 32


class Learner(OnPolicyAlgorithm):
    """Trains one behaviour's policy on the rollouts that it is handed.

    `network` is always on the CPU. Another device trains a copy, which nothing outside sees.
    """

    policy_lag: int
    """How many updates behind the collector's policy may be."""

    def __init__(
        self, policy: Policy, settings: LearningSettings, seed: int, device: torch.device = CPU
    ) -> None:
        assert settings.learning_rate and settings.epochs and settings.minibatches
        first = settings.learning_rate
        last = first * FINAL_LEARNING_RATE_SHARE
        super().__init__(  # type: ignore[call-arg]  # PPO and A2C default the rest.
            "MlpPolicy",
            env=None,  # type: ignore[arg-type]  # Collectors play in its place.
            learning_rate=lambda remaining: last + (first - last) * remaining,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            ent_coef=settings.entropy_coef,
            vf_coef=settings.value_coef,
            max_grad_norm=settings.max_grad_norm,
            device=device,
            _init_setup_model=False,
        )
        self._setup_lr_schedule()
        self.network = self._trained = policy
        if device.type != "cpu":
            with explain_out_of_memory():
                self._trained = copy.deepcopy(policy).to(device)
            self._trained.in_16_bits = False
        self.optimizer = torch.optim.Adam(self._trained.parameters(), first, eps=1e-5, fused=True)
        self.extra_losses: dict[str, ExtraLoss] = {}
        """Each is added to every minibatch's loss, and reported under its name."""
        self.settings = settings
        self._epochs = settings.epochs
        self._minibatches = settings.minibatches
        self._random = np.random.default_rng(seed)

    def policy_loss(self, log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor) -> Tensor:
        raise NotImplementedError

    @explain_out_of_memory()
    def update(self, rollout: Rollout, progress: float) -> dict[str, float]:
        """Learns from a rollout, `progress` of the way through the run. Returns diagnostics."""
        policy = self.network
        rows, valid = rollout.sequences(self.settings.sequence_length if policy.memory else 1)
        if valid.sum() < 2:
            return {}
        update_learning_rate(self.optimizer, self.lr_schedule(1.0 - progress))
        data = self._prepare(rollout)
        totals: dict[str, list[Tensor]] = defaultdict(list)
        parts = max(min(self._minibatches, len(rows), valid.sum() // MIN_MINIBATCH), 1)
        for _ in range(self._epochs):
            order = self._random.permutation(len(rows))
            for chosen in np.array_split(order, parts):
                losses = self._losses(rollout, data, rows[chosen], valid[chosen], progress)
                self._step(losses.pop("loss"))
                for name, value in losses.items():
                    totals[name].append(value.detach())
        _copy_weights(self._trained, self.network)
        report = {name: torch.stack(values).mean().item() for name, values in totals.items()}
        return report | {"explained_variance": data.explained_variance}

    def to_arrays(self) -> dict[str, np.ndarray]:
        """The weights, normalisers and optimiser state."""
        arrays = self.network.to_arrays("policy/")
        for name, parameter in self._trained.named_parameters():
            moments = self.optimizer.state.get(parameter, {})
            arrays |= {f"optimizer/{name}/{k}": value.cpu().numpy() for k, value in moments.items()}
        return arrays

    def load_arrays(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.network.load_arrays(arrays, "policy/")
        _copy_weights(self.network, self._trained)
        for name, parameter in self._trained.named_parameters():
            moments = tensors_under(arrays, f"optimizer/{name}/")
            if (
                moments.get("exp_avg", parameter).shape == parameter.shape
            ):  # A label may have grown.
                self.optimizer.state[parameter] = {k: v.to(self.device) for k, v in moments.items()}

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    @torch.no_grad()
    @np.errstate(over="ignore", invalid="ignore")  # That is found, and told, as divergence.
    def _prepare(self, rollout: Rollout) -> "_Data":
        policy = self._trained
        observations = [self._tensor(column) for column in rollout.observations]
        states = self._tensor(rollout.states)
        is_step = rollout.is_own_step
        value_parts, output_parts = [], []
        for at in range(0, len(states), ROWS_AT_ONCE):
            piece = slice(at, at + ROWS_AT_ONCE)
            features, _ = policy.features([c[piece, None] for c in observations], states[piece])
            value_parts.append(policy.values(features)[:, 0])
            output_parts.append(policy.outputs(features[:, 0]))
        values = policy.value_normalizer.restore(torch.cat(value_parts)).cpu().numpy()
        advantages = rollout.advantages(values, self.gamma, self.gae_lambda)
        returns = advantages + values
        columns: list[np.ndarray] = [rollout.masks, rollout.actions, rollout.log_probs]
        masks, actions, acted_log_probs = map(self._tensor, columns)
        log_probs = policy.distribution.log_prob(torch.cat(output_parts), masks, actions)
        weights = (log_probs - acted_log_probs).clamp(max=math.log(MAX_LAG_WEIGHT)).exp()
        policy.encoder.adapt(observations)
        explained = math.nan
        if is_step.sum() > 1:  # The rollout may be all demonstration.
            policy.value_normalizer.update(torch.from_numpy(returns[is_step, None]))
            explained = float(explained_variance(values[is_step], returns[is_step]))
            real = advantages[is_step]
            if not np.isfinite(spread := real.std()):
                raise self._diverged()
            advantages = (advantages - real.mean()) / (spread + np.float32(1e-8))
        own = self._tensor(is_step).float()
        return _Data(
            observations,
            states,
            masks,
            actions,
            log_probs,
            weights * own * self._tensor(advantages),
            policy.value_normalizer(self._tensor(returns)),
            own,
            explained,
        )

    def _losses(
        self,
        rollout: Rollout,
        data: "_Data",
        sequences: np.ndarray,
        valid: np.ndarray,
        progress: float,
    ) -> dict[str, Tensor]:
        policy = self._trained
        flat = self._tensor(sequences.ravel())
        features, _ = policy.features(
            [c.index_select(0, flat).view(*sequences.shape, -1) for c in data.observations],
            data.states.index_select(0, self._tensor(sequences[:, 0].copy())),
        )
        features = features.flatten(0, 1) if valid.all() else features[self._tensor(valid)]
        rows = self._tensor(sequences[valid])
        masks, actions, old_log_probs = (
            column.index_select(0, rows) for column in (data.masks, data.actions, data.log_probs)
        )
        outputs = policy.outputs(features)
        log_probs = policy.distribution.log_prob(outputs, masks, actions)
        own, values = data.own[rows], policy.values(features)
        targets = torch.where(own > 0, data.targets[rows], values.detach())
        losses = {
            "policy_loss": self.policy_loss(log_probs, old_log_probs, data.advantages[rows]),
            "value_loss": torch.nn.functional.mse_loss(values, targets),
            "entropy": (policy.distribution.discrete_entropy(outputs, masks) * own).mean(),
            "continuous_entropy": policy.distribution.continuous_entropy(),
        }
        batch = Minibatch(rows, features, outputs, masks, own, progress)
        extras = {name: loss(policy, rollout, batch) for name, loss in self.extra_losses.items()}
        total = (
            self.settings.policy_coef * losses["policy_loss"]
            + self.vf_coef * losses["value_loss"]
            - self.ent_coef * losses["entropy"]
            - self.settings.continuous_entropy_coef * losses["continuous_entropy"]
            + sum(extras.values())
        )
        return losses | extras | {"loss": total}

    def _step(self, loss: Tensor) -> None:
        self.optimizer.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        norm = torch.nn.utils.clip_grad_norm_(
            self.optimizer.param_groups[0]["params"], self.max_grad_norm
        )
        if not norm.isfinite():
            raise self._diverged()
        self.optimizer.step()

    def _diverged(self) -> DivergedError:
        return DivergedError(
            f'Training "{self.network.spec.name}" diverged. Lower the learning rate, and look '
            "for huge observations or rewards with `gdgym check`."
        )


def _copy_weights(source: Policy, target: Policy) -> None:
    if source is not target:
        target.load_state_dict(source.state_dict())


@dataclass(frozen=True)
class _Data:
    """A row for each of the rollout's."""

    observations: list[Tensor]
    states: Tensor
    masks: Tensor
    actions: Tensor
    log_probs: Tensor
    """Under the policy as the update begins, which may be newer than the one that acted."""
    advantages: Tensor
    """Weighted for that difference (Hilton et al., 2021). Clipping against the policy that acted
    would pull each update back towards the one before it."""
    targets: Tensor
    own: Tensor
    explained_variance: float


class PPO(Learner, sb3.PPO):
    """Schulman et al., 2017. Its ratio corrects for a lag, so engines can step during an update."""

    policy_lag = 1

    def policy_loss(self, log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor) -> Tensor:
        ratio = (log_probs - old_log_probs).clamp(max=20.0).exp()
        clipped = ratio.clamp(1 - self.settings.clip_range, 1 + self.settings.clip_range)
        return -torch.min(advantages * ratio, advantages * clipped).mean()


class A2C(Learner, sb3.A2C):
    """Mnih et al., 2016, made synchronous."""

    policy_lag = 0

    def policy_loss(self, log_probs: Tensor, old_log_probs: Tensor, advantages: Tensor) -> Tensor:
        return -(advantages * log_probs).mean()


LEARNERS: dict[Algorithm, type[Learner]] = {"ppo": PPO, "a2c": A2C}
