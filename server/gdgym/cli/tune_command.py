"""`gdgym tune`: hands its arguments on, and words the result."""

from argparse import Namespace

from gdgym.cli.shared import Result, given_settings
from gdgym.errors import require_extra


def run_tune(args: Namespace) -> Result:
    require_extra("tune", "gdgym tune", "optuna", "tomli_w")
    import tomli_w

    from gdgym.mapf.recipe import EXPERTS
    from gdgym.runs.scoring import Goal
    from gdgym.runs.tune import tune

    found = tune(
        args.game,
        given_settings(args, "algo", "steps", "seconds", "engines", "device"),
        Goal(counter=args.score, minimize=args.minimize, steps=args.score_steps),
        args.trials,
        args.config,
        args.out,
        args.resume,
        args.godot,
        EXPERTS,
        args.ray,
    )
    counts = ", ".join(f"{count} {outcome}" for outcome, count in found.trials.items()) or "none"
    lines = [f"Trials: {counts}.{' Stopped: --resume goes on.' if found.interrupted else ''}"]
    if found.config:
        lines.append(f"The best, {found.run}, scored {found.score:.4g}.")
        if not found.settings:
            lines.append("It changed no setting.")
        elif found.untuned_score is not None:
            lines.append(f"With no change, the score was {found.untuned_score:.4g}.")
        lines += [f"  {line}" for line in tomli_w.dumps(found.settings).splitlines() if line]
        lines.append(f'Train with them: gdgym train "{args.game}" --config "{found.config}"')
    return found.model_dump(mode="json"), "\n".join(lines)
