"""Multi-agent path finding: instances, planners, the PRIMAL recipe and its benchmark."""
