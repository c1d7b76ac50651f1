"""Finds, installs, imports and launches Godot."""
