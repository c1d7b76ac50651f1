"""Restores the names that godot-rl's addon sends with a blank for each character beyond ASCII.

An action has to go back under its real name. Godot prints each character that it drops, in order.
"""

import json
import re
import time
from collections.abc import Callable
from typing import Any

from gdgym.engine.progress import announce
from gdgym.errors import SceneError

NAMED = ("action_space", "agent_policy_names")
"""Observations go on coming with blanks in their keys, so those are left as they are."""
OUTPUT_SECONDS = 2.0
_DROPPED = re.compile(r"Invalid unicode codepoint \(([0-9a-f]{2,5})\), cannot represent as ASCII")


def restore_names(
    env_info: dict[str, Any], output: Callable[[], list[str]] | None
) -> dict[str, Any]:
    """`output` gives what the game has printed, unless the editor started it."""
    if len(_between_blanks([env_info.get(key) for key in NAMED])) == 1:
        return env_info
    first, *rest = _between_blanks(env_info)
    dropped = _dropped(output, len(rest)) if output else []
    if len(dropped) == len(rest):
        restored = json.loads(first + "".join(map(str.__add__, dropped, rest)))
        return env_info | {key: restored[key] for key in NAMED if key in restored}
    if len(_between_blanks(env_info.get("action_space"))) > 1:
        if dropped:
            raise SceneError(
                f"godot-rl's addon sends \"{dropped[0]}\" as a space, and the game's names have "
                "real spaces too, so its actions cannot be named. Use underscores for the spaces."
            )
        if not output:
            announce(
                "Warning: an action's name came with a space, which is also how godot-rl's addon "
                "sends an accent. If it has one, it will not arrive: give gdgym the project."
            )
    return env_info


def _between_blanks(value: object) -> list[str]:
    return json.dumps(value, separators=(",", ":")).split(" ")


def _dropped(output: Callable[[], list[str]], expected: int) -> list[str]:
    """They were printed before the message was sent, but another thread reads them."""
    deadline = time.monotonic() + OUTPUT_SECONDS
    while True:
        codes = _DROPPED.findall("\n".join(output()))
        if len(codes) >= expected or time.monotonic() > deadline:
            return [chr(int(code, 16)) for code in codes]
        time.sleep(0.02)
