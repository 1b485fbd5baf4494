"""The Open Inference Protocol v2, for KServe and Triton clients."""
