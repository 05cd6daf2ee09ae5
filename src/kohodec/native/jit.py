"""The decorators that every compiled function uses.

Compiled code releases the GIL and counts no references, so it cannot allocate or return arrays:
Python validates and allocates, a kernel loops, and small functions do the steps.
"""

import os
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.compiler_lock import global_compiler_lock

from kohodec.native.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

# Wrappers for calls from Python take longer to compile than most small functions do.
INLINE_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "forceinline": True}

# A child forked while another thread compiles would inherit this lock held, and wait for ever.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=global_compiler_lock.acquire,
        after_in_parent=global_compiler_lock.release,
        after_in_child=global_compiler_lock.release,
    )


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
