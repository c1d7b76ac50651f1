"""Train game characters in Godot 4 and ship them as ONNX."""

__version__ = "0.2.0"
