"""The exact coder: lossless pictures, the indices of error-bounded ones, alpha and masks."""
