"""Export a torch network to ONNX. Nothing imports this: `model_cache` runs it as a program."""
