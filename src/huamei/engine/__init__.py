"""A voice folder and text in, chunks of sound out, with ONNX Runtime and NumPy."""
