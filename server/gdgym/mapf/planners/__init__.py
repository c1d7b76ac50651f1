"""Planners that see the whole map, and move all agents at once."""
