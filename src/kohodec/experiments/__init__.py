"""The published claims about the classic methods, put to the test.

The studies use the rest of the package as any user would, and no codec depends on them.
"""

from kohodec.experiments.run import run_experiments

__all__ = ["run_experiments"]
