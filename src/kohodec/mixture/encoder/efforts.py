"""How hard the search tries."""

from typing import NamedTuple


class Effort(NamedTuple):
    """Margins and gains are in bits."""

    shortlist: int  # The most neurons that try a block.
    guess_margin: float  # How much less likely than the favourite a neuron may be, as a logit.
    trellis_margin: float  # How much worse than the best a rough cost may be, to be made exact.
    split_gain: float  # The expected saving for which the children of a block are searched.


EFFORTS = {
    1: Effort(shortlist=1, guess_margin=0.0, trellis_margin=0.0, split_gain=13.0),
    2: Effort(shortlist=4, guess_margin=2.5, trellis_margin=2.0, split_gain=3.0),
    3: Effort(shortlist=8, guess_margin=3.5, trellis_margin=4.0, split_gain=1.3),
    4: Effort(shortlist=16, guess_margin=5.5, trellis_margin=8.0, split_gain=0.2),
    5: Effort(shortlist=32, guess_margin=16.0, trellis_margin=40.0, split_gain=0.003),
}
