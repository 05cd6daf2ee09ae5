"""Lossy coding of screenshots, charts and line art."""
