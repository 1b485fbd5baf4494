"""The network's widths and kernels."""

import msgspec


class Shape(msgspec.Struct, frozen=True):
    """positions: the length of the sequence that features are summed into.
    width: of a feature's embedding.
    filters, channels: of each branch, after its convolution and after its residual block.
    tied: a label attends with a multiple of its output weights, in place of a vector of its own.
    linear: a linear layer over the features is added to the logits.
    """

    positions: int = 8
    width: int = 96
    filters: int = 32
    channels: int = 32
    kernels: tuple[int, ...] = (1, 3, 5)
    dropout: float = 0.0
    tied: bool = False
    linear: bool = False


# Trained apart, a label's two vectors stay parallel. Tied, they take half the time.
DEFAULT_SHAPE = Shape(tied=True)
# Li and Yu's widths. The paper does not say how its 250 features become a sequence.
PAPER_SHAPE = Shape(
    positions=25, width=100, filters=100, channels=50, kernels=(3, 5, 9, 15, 19, 25), dropout=0.2
)
