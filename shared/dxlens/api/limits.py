"""The limits of the public contract, the same on every interface."""

MAX_NOTE_CHARACTERS = 1_000_000
MAX_BATCH_NOTES = 1_000
MAX_REQUEST_BYTES = 32 * 1024 * 1024
MAX_ID_CHARACTERS = 256
MAX_TOP_K = 1_000
MAX_CLAIM_CODES = 1_000
