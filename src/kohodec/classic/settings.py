"""The classic methods' names and settings."""

import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from kohodec.errors import InputError

#: Methods that store a table of blocks, and the number of each block's winner.
TABLE_METHODS = ("kohonen", "unit", "gas", "counterprop", "genetic")
#: Files name a method by its place here, so the order is part of the format.
METHODS = (*TABLE_METHODS, "bottleneck", "rbf")

MOST_BLOCK = 32
MOST_TABLE_NEURONS = 16384
MOST_HIDDEN_NEURONS = 256

#: Called during training with the steps done and the steps in all.
Progress: TypeAlias = Callable[[int, int], object]


@dataclass(frozen=True)
class Classic:
    """A classic method with its settings: `encode(image, method=Classic("gas", neurons=64))`.

    Args:
        name: "kohonen", "unit", "gas", "counterprop", "genetic", "bottleneck" or "rbf".
        neurons: Rows of the table (256), or hidden neurons of "bottleneck" and "rbf" (16).
        block: Side of the square blocks, in pixels. Each colour of a block is one vector.
        epochs: Passes over the blocks, or generations of "genetic". Each method has its default.
        rate: The learning rate at the start of training. Each method has its default.
        seed: Seeds the training and the grain of `spread`.
        spread: Store each winner's dispersion, and decode with grain of that size.
        as_published: Train "unit" by the original recipe and store no gains, losing brightness.
    """

    name: str
    neurons: int | None = None
    block: int = 8
    epochs: int | None = None
    rate: float | None = None
    seed: int = 0
    spread: bool = False
    as_published: bool = False

    def __post_init__(self) -> None:
        if self.name not in METHODS:
            raise InputError(f"no classic method is named {self.name!r}: use {', '.join(METHODS)}")
        _check_whole("block", self.block, 1, MOST_BLOCK)
        _check_whole("seed", self.seed, 0, 2**32 - 1)
        if self.neurons is not None:
            most = (
                MOST_TABLE_NEURONS
                if self.has_table
                else min(int(self.block) ** 2, MOST_HIDDEN_NEURONS)
            )
            _check_whole(f"neurons of {self.name} at block {self.block}", self.neurons, 1, most)
        if self.epochs is not None:
            _check_whole("epochs", self.epochs, 1, 1_000_000)
        for name in ("neurons", "block", "epochs", "seed"):  # NumPy's integers would overflow.
            if getattr(self, name) is not None:
                object.__setattr__(self, name, int(getattr(self, name)))
        if self.rate is not None:
            if self.name == "genetic":
                raise InputError("rate does not apply to genetic, which has no learning rate")
            if not (isinstance(self.rate, numbers.Real) and 0 < self.rate <= 1):
                raise InputError(f"rate must be above 0 and at most 1, not {self.rate!r}")
        if self.spread and not self.has_table:
            raise InputError(f"spread needs a table method: {', '.join(TABLE_METHODS)}")
        if self.as_published and self.name != "unit":
            raise InputError(f"as_published applies to the method unit only, not to {self.name}")

    @property
    def has_table(self) -> bool:
        return self.name in TABLE_METHODS

    @property
    def neuron_count(self) -> int:
        """The neurons to train: as given, or the method's default."""
        return self.neurons or (256 if self.has_table else max(1, min(self.block**2 // 4, 16)))

    @property
    def note(self) -> str | None:
        """What a user should know about the result, if anything."""
        if self.as_published:
            return (
                "as published, blocks are scaled to length 1 and their lengths are not stored, "
                "so brightness is lost: every block comes back at the picture's mean level"
            )
        if self.name == "counterprop":
            return (
                "counterprop groups blocks by pattern alone, so dark and bright blocks share "
                "neurons and much of the brightness is lost; kohonen keeps it"
            )
        return None


def _check_whole(name: str, value: object, least: int, most: int) -> None:
    whole = isinstance(value, numbers.Integral) and not isinstance(value, bool)
    if not (whole and least <= int(value) <= most):  # type: ignore[call-overload]
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {value!r}")
