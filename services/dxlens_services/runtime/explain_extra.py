"""Whether the [explain] extra is installed, found without importing it."""

from importlib.util import find_spec

NEEDS_EXTRA = (
    'Explanations need the [explain] extra. In the dxlens checkout, run: pip install ".[explain]"'
)


def can_explain() -> bool:
    return all(map(find_spec, ("torch", "captum", "safetensors")))
