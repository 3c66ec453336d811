"""Cut the pictures of the IIIF Image API, from a preview or from a cached pyramid of the original."""
