"""The decorators that every compiled function uses.

Compiled code releases the GIL and counts no references, so it cannot allocate or return arrays:
Python validates and allocates, a kernel loops, and small functions do the steps.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

from kohodec.native.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Wrappers for calls from Python take longer to compile than most small functions do.
INLINE_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and keep its machine code on disk."""
    dispatcher = njit(**_OPTIONS, forceinline=False)(function)
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inline(function: Function) -> Function:
    """Compile a step into each of its callers. Only compiled code may call it."""
    return cast(Function, njit(**INLINE_OPTIONS)(function))


def routine(function: Function) -> Function:
    """Compile a large step once for all its callers. Only compiled code may call it."""
    return cast(Function, njit(**INLINE_OPTIONS | {"forceinline": False})(function))
