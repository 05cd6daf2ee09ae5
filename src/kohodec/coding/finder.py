"""Finds the network that a file names by its hash."""

import contextlib
import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias, TypeGuard

from kohodec.errors import InputError, NetworkError
from kohodec.mixture.network import Network, built_in

FOLDERS_VARIABLE = "KOHODEC_NETWORKS"

_Place: TypeAlias = Network | str | os.PathLike[str]
#: Networks, `.kohnet` files and folders of them.
Places: TypeAlias = _Place | Iterable[_Place] | None


def find_network(wanted: str, places: Places) -> Network:
    """Return the network with a hash: the built-in one, or one in `places` or the environment."""
    if isinstance(places, Network) and places.hash == wanted:
        return places
    if (shipped := built_in()).hash == wanted:
        return shipped
    listed = _listed(places)
    folders = [Path(place) for place in listed if _is_folder(place)]
    folders += map(Path, filter(None, os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep)))
    others = []
    for network in (load_network(place) for place in listed if not _is_folder(place)):
        if network.hash == wanted:
            return network
        others.append(network.hash)
    if found := _search(folders, wanted):
        return found
    _networks_in.cache_clear()
    if found := _search(folders, wanted):
        return found
    given = f", not the given {' or '.join(others)}" if others else ", which was not found"
    raise NetworkError(
        f"the file needs network {wanted}{given}; give its .kohnet file as the network, "
        f"or list its folder in {FOLDERS_VARIABLE}"
    )


def load_network(place: _Place) -> Network:
    """Return a network as given, or from a file that is read once for as long as it stays as is."""
    if isinstance(place, Network):
        return place
    if not isinstance(place, str | os.PathLike):
        raise InputError(f"network must be a kohodec.Network or a path, not {place!r}")
    try:
        state = Path(place).stat()
        return _load(Path(place).absolute(), state.st_ino, state.st_size, state.st_mtime_ns)
    except OSError as error:
        raise NetworkError(f"cannot read the network {place}: {error.strerror}") from None


@functools.lru_cache(8)
def _load(path: Path, *_state: int) -> Network:
    return Network.load(path)


def _listed(places: Places) -> list[_Place]:
    if isinstance(places, Iterable) and not isinstance(places, str | bytes):
        return list(places)
    return [] if places is None else [places]


def _is_folder(place: _Place) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(place, str | os.PathLike) and Path(place).is_dir()


def _search(folders: list[Path], wanted: str) -> Network | None:
    for folder in folders:
        for path in sorted(
            _networks_in(folder.absolute()), key=lambda path: wanted not in path.name
        ):
            with contextlib.suppress(NetworkError):  # Another, damaged file must not hide ours.
                if (network := load_network(path)).hash == wanted:
                    return network
    return None


@functools.lru_cache(64)
def _networks_in(folder: Path) -> list[Path]:
    """Remembered, since a folder of a million pictures cannot be listed for each of them."""
    return sorted(folder.glob("*.kohnet"))
