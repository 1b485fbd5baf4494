"""MultiResCNN: the torch module, and the ONNX Runtime scorer that serves it without torch."""

import os

# ONNX Runtime starts reporting to its maker as it is imported, unless this is set first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
