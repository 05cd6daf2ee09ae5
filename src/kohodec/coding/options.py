"""What a user may ask of the encoder, checked before any picture is read."""

import math
import numbers
from dataclasses import dataclass
from typing import Any

from kohodec.classic.settings import METHODS, Classic
from kohodec.errors import InputError
from kohodec.mixture.network import Network

DEFAULT_QUALITY = 75
DEFAULT_EFFORT = 3
TUNES = ("visual", "psnr")


@dataclass(frozen=True, slots=True)
class Options:
    """The arguments of `kohodec.encode` that decide the bytes. None means not given."""

    quality: float | None = None
    size: int | None = None
    psnr: float | None = None
    max_error: float | None = None
    lossless: bool | None = None
    fill_value: float | None = None
    effort: int | None = None
    tune: str | None = None
    network: Network | None = None
    method: str | Classic | None = None

    def __post_init__(self) -> None:
        self._check_values()
        targets = self._given("quality", "size", "psnr", "max_error", "lossless")
        if len(targets) > 1:
            raise InputError(f"{' and '.join(targets)} are different targets: give one")
        if self.classic:
            extra = targets + self._given("fill_value", "effort", "tune", "network")
            reason = f"to the classic method {self.classic.name}, which takes a kohodec.Classic"
        elif self.error_bound is not None:
            extra, reason = self._given("tune", "network"), f"with {targets[0]}"
        else:
            extra, reason = self._given("fill_value"), "without max_error"
        if extra:
            raise InputError(f"{extra[0]} does not apply {reason}")

    def _check_values(self) -> None:
        check_number("quality", self.quality, 0, 100)
        check_number("size", self.size, 1, whole=True)
        check_number("psnr", self.psnr, 0)
        check_number("max_error", self.max_error, 0)
        check_number("effort", self.effort, 1, 5, whole=True)
        check_flag("lossless", self.lossless)
        if not (self.fill_value is None or isinstance(self.fill_value, numbers.Real)):
            raise InputError(f"fill_value must be a number, not {self.fill_value!r}")
        if self.tune not in (None, *TUNES):
            raise InputError(f"tune must be {' or '.join(map(repr, TUNES))}, not {self.tune!r}")
        if not (self.network is None or isinstance(self.network, Network)):
            raise InputError(f"network must be a kohodec.Network, not {self.network!r}")
        if not (isinstance(self.method, Classic) or self.method in (None, "mixture", *METHODS)):
            raise InputError(
                f"no method is named {self.method!r}: use mixture, {', '.join(METHODS)}"
            )

    def _given(self, *names: str) -> list[str]:
        values = {name: getattr(self, name) for name in names}
        values["lossless"] = values.get("lossless") or None
        return [name for name in names if values[name] is not None]

    @property
    def classic(self) -> Classic | None:
        if self.method in (None, "mixture"):
            return None
        return self.method if isinstance(self.method, Classic) else Classic(str(self.method))

    @property
    def error_bound(self) -> float | None:
        """How far off a sample may be, if that is the target."""
        return 0 if self.lossless else None if self.max_error is None else float(self.max_error)

    @property
    def has_lossy_target(self) -> bool:
        return self.quality is not None or self.size is not None or self.psnr is not None


def check_number(
    name: str, value: Any, least: float, most: float = math.inf, whole: bool = False
) -> None:
    """Refuse an argument that is given and is not a finite number in a range."""
    if value is None or (type(value) is int and least <= value <= most):
        return
    is_number = isinstance(value, numbers.Integral if whole else numbers.Real)
    if not is_number or isinstance(value, bool) or not least <= value <= most or value == math.inf:
        kind = "a whole number" if whole else "a number"
        span = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be {kind} {span}, not {value!r}")


def check_flag(name: str, value: Any) -> None:
    if value not in (None, False, True):
        raise InputError(f"{name} must be True or False, not {value!r}")
