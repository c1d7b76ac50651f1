"""Collecting experience, learning from it, and exporting the policy."""
