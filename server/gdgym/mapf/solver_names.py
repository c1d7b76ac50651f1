"""The solvers' names, apart from their code so that --help need not load it."""

PRIMAL, GUIDED, SHIELD = "primal", "guided", "shield"
POLICIES = (PRIMAL, GUIDED)
SCENE_SOLVERS = (*POLICIES, SHIELD)
"""Those that the scene plays. The last is the guided policy's shield with no network."""
SOLVERS = (*SCENE_SOLVERS, "odrm", "cbs", "pibt", "lacam", "orca")
