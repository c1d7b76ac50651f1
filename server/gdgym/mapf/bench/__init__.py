"""PRIMAL's test: every solver on 144 kinds of world, beside the published results."""
