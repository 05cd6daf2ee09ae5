"""A disk cache of machine code that survives edits, upgrades, damage and read-only installs.

Numba's own cache looks at one source file only, and raises when its folder is unwritable or a
file is cut short. Here an entry is one checksummed file, named by all that its code depends on.
"""

import contextlib
import functools
import hashlib
import pickle
import re
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numba
from numba.core import compiler, config, serialize
from numba.core.caching import NullCache
from numba.core.runtime import rtsys
from platformdirs import user_cache_dir

_PACKAGE = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from kohodec([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_CHECKSUM_BYTES = 4

#: Called before a kernel is compiled, so that a command can explain the wait.
compile_listeners: list[Callable[[], None]] = []


@functools.cache
def _read_module(path: Path) -> tuple[bytes, list[Path]]:
    """Return a module's source and the package's modules that it imports."""
    source = path.read_bytes()
    candidates = []
    for module, names in _IMPORT.findall(source):
        base = _PACKAGE.joinpath(*module.decode().split("."))
        candidates.append(base.with_suffix(".py"))
        if base.is_dir():
            candidates += [base / f"{name}.py" for name in re.findall(r"\w+", names.decode())]
    return source, [candidate for candidate in candidates if candidate.is_file()]


@functools.cache
def source_stamp(path: Path) -> str:
    """Hash a module together with everything that it imports from the package."""
    modules = [path]
    for module in modules:
        modules += [new for new in _read_module(module)[1] if new not in modules]
    return _short_hash(b"".join(_read_module(module)[0] for module in modules))


def _short_hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(_CHECKSUM_BYTES)


def _folders() -> Iterator[Path]:
    """Where entries may live, best first."""
    if config.CACHE_DIR:
        yield Path(config.CACHE_DIR)
        return
    yield _PACKAGE / "__pycache__"
    personal = Path(user_cache_dir("kohodec"))
    if personal.is_absolute():  # It is not, for a user with no home folder.
        yield personal


class KernelCache(NullCache):
    """Stores the compiled forms of one kernel, in the role that Numba's dispatcher expects."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = re.sub(r"[^\w.]", "", f"{function.__module__}.{function.__qualname__}")
        self._source = Path(function.__code__.co_filename)

    def _file_name(self, signature: Any, codegen: Any) -> tuple[str, str]:
        """Return the part of the name that says what is compiled, and the part that dates it."""
        target = (signature, codegen.magic_tuple(), config.BOUNDSCHECK, str(self._source))
        tools = (numba.__version__, sys.implementation.cache_tag)
        identity = _short_hash(repr((target, tools)).encode())
        return f"{self._name}-{identity}-", f"{source_stamp(self._source)}.kernel"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        name = "".join(self._file_name(sig, target_context.codegen()))
        for folder in _folders():
            with contextlib.suppress(OSError):
                entry = (folder / name).read_bytes()
                payload = entry[_CHECKSUM_BYTES:]
                if payload and entry.startswith(_checksum(payload)):
                    # Finished code needs the runtime's symbols only. Refreshing the whole
                    # context, as Numba's cache does, imports the compiler and doubles start-up.
                    rtsys.initialize(target_context)
                    return compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))
        for listener in compile_listeners:
            listener()
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if cres.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds an address, so it cannot be cached")
        prefix, suffix = self._file_name(sig, cres.codegen)
        payload = serialize.dumps(cres._reduce())
        for folder in _folders():
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                for outdated in folder.glob(f"{prefix}*.kernel"):
                    outdated.unlink(missing_ok=True)
                _write_whole(folder / (prefix + suffix), _checksum(payload) + payload)
                return


def _write_whole(path: Path, data: bytes) -> None:
    """Write by rename, so that another process never reads half of the file."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        draft.write_bytes(data)
        draft.replace(path)
