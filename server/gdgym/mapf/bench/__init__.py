"""Every solver on PRIMAL's or POGEMA's test, beside the published results."""
