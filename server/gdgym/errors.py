"""The errors that users are meant to read."""


class GdgymError(Exception):
    """A problem the user can fix. The message gives the cause and the remedy."""
