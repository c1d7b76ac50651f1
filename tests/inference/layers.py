"""Seeded random networks of convolutions, pools, norms and recurrent layers."""

import numpy as np

from inference.graphs import Graph


def conv(g, x, channels, filters, taps, group=1, **settings):
    shape = [filters, channels // group, *taps]
    weights = g.normal(*shape, scale=np.prod(shape[1:]) ** -0.5)
    return g.add("Conv", x, weights, g.normal(filters, scale=0.3), group=group, **settings)


def batch_norm(g, x, channels):
    scale, bias, mean, spread = g.normal(4, channels, scale=0.5)
    return g.add("BatchNormalization", x, scale, bias, mean, np.abs(spread) + 0.5)


def recurrent(g, kind, x, inputs, size, *state, **settings):
    directions = 2 if settings.get("direction") == "bidirectional" else 1
    rows = size * (4 if kind == "LSTM" else 3)
    weights = [g.normal(directions, rows, n, scale=n**-0.5) for n in (inputs, size)]
    biases = g.normal(directions, 2 * rows, scale=0.3)
    count = 3 if kind == "LSTM" else 2
    return g.add(kind, x, *weights, biases, "", *state, hidden_size=size, outputs=count, **settings)


def random_conv(seed, widest=40):
    g = Graph(seed, opset=19)

    def draw(low, high, count=None):
        return np.asarray(g.random.integers(low, high + 1, count)).tolist()

    rank, group = draw(1, 2), draw(1, 3)
    channels, filters = group * draw(1, widest), group * draw(1, widest)
    x = g.input("x", draw(1, 2), channels, *draw(13, 17, rank))
    settings = {"strides": draw(1, 3, rank)}
    if draw(0, 2):
        settings |= {"pads": draw(0, 3, 2 * rank), "dilations": draw(1, 2, rank)}
    else:
        settings["auto_pad"] = str(g.random.choice(["VALID", "SAME_UPPER", "SAME_LOWER"]))
    x = plain = conv(g, x, channels, filters, draw(1, 4, rank), group, **settings)
    for _ in range(draw(0, 3)):
        x = g.add("Relu", x) if draw(0, 1) else batch_norm(g, x, filters)
    pool = {"kernel_shape": draw(2, 3, rank), "strides": draw(1, 3, rank)}
    pool |= {"pads": draw(0, 1, 2 * rank), "ceil_mode": draw(0, 1)}
    average = g.add("AveragePool", x, count_include_pad=draw(0, 1), **pool)
    # A second reader of the plain result must not see what was fused after it.
    return g.case(g.add("MaxPool", x, **pool), average, *[plain][: draw(0, 1)])


def random_recurrent(seed, widest=90):
    g = Graph(seed)
    kind = ["LSTM", "GRU"][seed % 2]
    steps, batch, inputs, size = g.random.integers(1, [5, 3, widest, widest]).tolist()
    settings = {"direction": str(g.random.choice(["forward", "reverse", "bidirectional"]))}
    if kind == "GRU":
        settings["linear_before_reset"] = int(g.random.integers(2))
    shape = [2 if settings["direction"] == "bidirectional" else 1, batch, size]
    state = [g.input(name, *shape) for name in ("hidden", "memory")[: 2 - seed % 2]]
    x = g.input("x", steps, batch, inputs)
    y, *state = recurrent(g, kind, x, inputs, size, *state, **settings)
    return g.case(
        y, g.add("LayerNormalization", y, g.normal(size), g.normal(size), epsilon=0.1), *state
    )


def large():
    """Five million weights: 3 x 3 convolutions on a 10 x 10 board, and an LSTM."""
    g = Graph()
    x, channels = g.input("board", "batch", 16, 10, 10), 16
    for filters in (128, 128, 256, 256, 256, 256, 256, 256):
        x, channels = g.add("Relu", conv(g, x, channels, filters, [3, 3], pads=[1] * 4)), filters
    x = g.add("Reshape", g.add("GlobalAveragePool", x), [1, 1, channels])
    state = [g.input(name, 1, 1, 512) for name in ("hidden", "memory")]
    return g.case(*recurrent(g, "LSTM", x, channels, 512, *state))
