"""An exported policy, run by onnxruntime. docs/file-formats.md describes the file."""

from pathlib import Path
from typing import Literal

import numpy as np
import onnxruntime
from pydantic import BaseModel, ValidationError

from gdgym.bridge.frames import Floats, Observations
from gdgym.errors import GdgymError
from gdgym.spec import BehaviorSpec, Observation

METADATA_KEY = "gdgym"
LAYOUT_KEY = "layout"
"""The only metadata of a copy in godot-rl's layout."""


class ModelCard(BaseModel):
    """The file's metadata."""

    format: Literal[1] = 1
    behavior: BehaviorSpec
    sample: bool
    """Whether the policy does better sampling its actions than taking the best one."""


def input_name(observation: Observation) -> str:
    return f"obs_{observation.name}"


class ModelFile:
    def __init__(self, content: bytes, label: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # Its errors share no narrower base.
            raise GdgymError(
                f"{label} is not a usable ONNX file. Copy it again from the run's folder. ({error})"
            ) from error
        metadata = self._session.get_modelmeta().custom_metadata_map
        if metadata.keys() == {LAYOUT_KEY}:
            raise GdgymError(
                f"{label} is the copy for godot-rl's addon. Name the model in the run's own folder."
            )
        try:
            self.card = ModelCard.model_validate_json(metadata.get(METADATA_KEY, ""))
        except ValidationError:
            raise GdgymError(
                f"{label} was not exported by gdgym, or comes from a newer version of it."
            ) from None
        shapes = {entry.name: entry.shape for entry in self._session.get_inputs()}
        self.memory_size: int = shapes["memory"][1] if "memory" in shapes else 0

    @classmethod
    def open(cls, path: Path) -> "ModelFile":
        return cls(path.read_bytes(), str(path))

    def decide(
        self, observations: Observations, masks: np.ndarray, states: Floats, noise: Floats
    ) -> tuple[Floats, Floats]:
        """Returns the actions and the new states, a row for each agent."""
        spec = self.card.behavior
        feed = {
            input_name(entry): column.astype(np.float32, copy=False).reshape(-1, *entry.shape)
            for entry, column in zip(spec.observations, observations, strict=True)
        }
        feed["noise"] = noise
        if spec.mask_width:
            feed["mask"] = masks.astype(np.float32)
        if not self.memory_size:
            return self._session.run(["action"], feed)[0], states
        actions, new_states = self._session.run(
            ["action", "next_memory"], feed | {"memory": states}
        )
        return actions, new_states
