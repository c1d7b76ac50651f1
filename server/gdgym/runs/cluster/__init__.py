"""Plays on many machines, through Ray. Only `connection` may be imported without it."""
