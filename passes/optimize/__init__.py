"""Passes that only make code faster, which `optimize=True` turns on."""
