"""Machine code from Python: the kernel decorators, their cache and vector instructions."""
