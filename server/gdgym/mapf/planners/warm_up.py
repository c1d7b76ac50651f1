"""A tiny instance. Solving it compiles a planner before the clock starts."""

import math

import numpy as np

from gdgym.mapf.instance import Instance, Limits

WARM_UP = Instance(
    np.zeros((2, 3), np.bool_), np.array([0, 2], np.int32), np.array([2, 0], np.int32)
)
WARM_UP_LIMITS = Limits(seconds=math.inf, megabytes=16, steps=1)
