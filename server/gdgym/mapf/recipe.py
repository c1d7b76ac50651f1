"""The experts that a config may name. Each is imported when used, as numba is slow to load."""

import numpy as np

from gdgym.learn.expert import Expert, Experts
from gdgym.learn.settings import ImitationSettings


def _odrm(settings: ImitationSettings, random: np.random.Generator) -> Expert:
    from gdgym.mapf.experts import OdrmExpert

    return OdrmExpert(settings, random)


def _pibt(settings: ImitationSettings, random: np.random.Generator) -> Expert:
    from gdgym.mapf.experts import PibtExpert

    return PibtExpert(settings, random)


EXPERTS: Experts = {"odrm": _odrm, "pibt": _pibt}
