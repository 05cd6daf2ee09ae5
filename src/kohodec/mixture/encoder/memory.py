"""The search's working memory. Costs are in bits: errors count by what a bit can buy."""

import numpy as np

from kohodec.mixture.geometry import LARGE_INPUTS, LEVELS, MAX_SIDE
from kohodec.mixture.weights import MAX_COMPETITORS
from kohodec.mixture.workspace import BLOCK, SAMPLES, PerThread
from kohodec.native.records import record_type

FEATURES = 32
# Two for each sample and a few for each block, in three planes. Only what is used takes memory.
_MOST_TOKENS = 3 * 3 * MAX_SIDE * MAX_SIDE
NEVER = 1e30  # The cost of what must not be chosen.

# A block that is being weighed against its four children. Training learns from copies of these.
NODE = record_type(
    cost=np.float32,  # As one block.
    split_cost=np.float32,  # Of the children searched so far.
    children_done=np.int32,
    plane=np.int32,
    detail=np.float32,  # The cost of what reducing the block to units loses.
    block=BLOCK,
    target=(np.int16, (LARGE_INPUTS,)),  # The units to be coded, less the mean and guide's part.
    features=(np.int16, (FEATURES,)),
    winner_bits=(np.float32, (MAX_COMPETITORS,)),
    costs=(np.float32, (MAX_COMPETITORS,)),  # Of each competitor that went through the trellis.
)

# One neuron's attempt at a block.
TRIAL = record_type(
    final_state=np.int32,
    folded=np.int32,
    positions=(np.float32, (LARGE_INPUTS,)),  # The block along each axis, in steps.
    sizes=(np.float32, (LARGE_INPUTS,)),  # Their absolute values, as the trellis sees them.
    choices=(np.uint8, (LARGE_INPUTS, 2)),
)

SEARCH = record_type(
    error_weight=np.float32,  # Bits for one squared step of error.
    shortlist=np.int32,
    guess_margin=np.float32,
    trellis_margin=np.float32,
    split_gain=np.float32,
    journalled=np.int32,
    nodes=(NODE, (LEVELS,)),
    trials=(TRIAL, (MAX_COMPETITORS,)),
    rough_costs=(np.float32, (MAX_COMPETITORS,)),
    residual=(np.int16, (LARGE_INPUTS,)),
    guesses=(np.uint16, (LARGE_INPUTS,)),
    spreads=(np.uint16, (LARGE_INPUTS,)),
    hidden=(np.int16, (FEATURES,)),
    patch=(np.int16, (128,)),
    columns=(np.float32, (128,)),
    tokens=(np.uint32, (_MOST_TOKENS,)),
    stream=(np.uint8, (2 * _MOST_TOKENS + 16,)),
    sources=(SAMPLES[0], (3, *SAMPLES[1])),
)

search_memory = PerThread(SEARCH, [])
