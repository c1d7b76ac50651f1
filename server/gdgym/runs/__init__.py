"""A run: its config, training, checkpoints, metrics and evaluation."""
