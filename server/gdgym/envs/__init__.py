"""Gymnasium, PettingZoo and stable-baselines3 environments. Only sb3.py imports torch."""
