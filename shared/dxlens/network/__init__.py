"""MultiResCNN: the torch module, and the ONNX Runtime scorer that serves it without torch."""
