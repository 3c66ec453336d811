"""Litfass measured beside the thesis stack. Run it with `scripts/benchmark`."""
