"""One connection to a game: framing, handshake and time-outs."""
