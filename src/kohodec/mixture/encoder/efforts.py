"""How hard the search tries."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Margins and gains are in bits."""

    shortlist: int  # The most neurons that try a block.
    guess_margin: float  # How much less likely than the favourite a neuron may be, as a logit.
    trellis_margin: float  # How much worse than the best a rough cost may be, to be made exact.
    split_gain: float  # The expected saving for which the children of a block are searched.


EFFORTS = {
    1: Effort(shortlist=1, guess_margin=0.0, trellis_margin=0.0, split_gain=3.0),
    2: Effort(shortlist=3, guess_margin=2.0, trellis_margin=0.0, split_gain=1.0),
    3: Effort(shortlist=6, guess_margin=3.5, trellis_margin=3.0, split_gain=0.3),
    4: Effort(shortlist=12, guess_margin=5.0, trellis_margin=6.0, split_gain=0.1),
    5: Effort(shortlist=32, guess_margin=8.0, trellis_margin=10.0, split_gain=0.02),
}
