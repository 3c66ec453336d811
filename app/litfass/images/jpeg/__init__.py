"""JPEG: Pillow for ordinary files, and other ways for those that are huge or lack their end."""
