"""The JSON dialect, which games built on godot-rl's addon speak. docs/protocol.md describes it."""
