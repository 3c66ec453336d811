"""The model: which records mean which pictures, what is public, and who may see it. It has no I/O."""
