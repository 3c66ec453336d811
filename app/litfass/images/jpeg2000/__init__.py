"""JPEG 2000: decode only the resolution level that is needed."""
