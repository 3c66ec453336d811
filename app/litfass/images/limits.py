"""How much one file may cost."""

# Seven times an A0 sheet at 600 dpi.
MAX_PIXELS = 4_000_000_000
MAX_PAGES = 2_000
