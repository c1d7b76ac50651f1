"""Dense layers that the policy and the value function share."""

from torch import Tensor, nn

from gdgym.learn.settings import NetworkSettings

ACTIVATIONS: dict[str, type[nn.Module]] = {"tanh": nn.Tanh, "relu": nn.ReLU}


class Skipped(nn.Module):
    """Layers whose input is added to their output."""

    def __init__(self, *layers: nn.Module) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, values: Tensor) -> Tensor:
        result: Tensor = values + self.layers(values)
        return result


def shared_layers(inputs: int, network: NetworkSettings) -> nn.Sequential:
    activation = ACTIVATIONS[network.activation]
    widths = [inputs, *network.hidden]
    layers: list[nn.Module] = []
    while len(widths) > 1:
        dense = nn.Linear(widths[0], widths[1])
        if network.skip and len(widths) > 2 and widths[2] == widths[0]:
            layers.append(Skipped(dense, activation(), nn.Linear(widths[1], widths[2])))
            del widths[0]
        else:
            layers.append(dense)
        layers.append(activation())
        del widths[0]
    return nn.Sequential(*layers)
