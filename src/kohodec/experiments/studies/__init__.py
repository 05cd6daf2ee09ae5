"""One module for each study. Its `study(plan)` measures, judges the claims and draws."""
