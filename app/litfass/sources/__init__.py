"""Where pictures and their descriptions come from."""
