"""TIFF: find the pages among a file's directories, and decode each with the library that reads it right."""
