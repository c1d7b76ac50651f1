"""The solvers' names, apart from their code so that --help need not load it."""

POLICY = "primal"
SOLVERS = (POLICY, "odrm", "cbs", "pibt", "lacam", "orca")
