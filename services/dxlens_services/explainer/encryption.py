"""Encrypts job records, so that Redis's memory, files and backups give nothing of a note."""

import hashlib
import secrets
from functools import cache

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from dxlens_services.explainer.record import ForeignRecordError

FORMAT_VERSION = 2
_NONCE_BYTES = 12


class WrongSecretError(ForeignRecordError):
    pass


class _Envelope(msgspec.Struct):
    format_version: int
    nonce: bytes
    ciphertext: bytes


class RecordCipher:
    """AES-256-GCM. A record is bound to its job's id, so it cannot be passed off as another's."""

    def __init__(self, secret: str) -> None:
        self._cipher = AESGCM(_key(secret))

    def encrypt(self, job_id: str, record: bytes) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        ciphertext = self._cipher.encrypt(nonce, record, job_id.encode())
        return msgspec.msgpack.encode(_Envelope(FORMAT_VERSION, nonce, ciphertext))

    def decrypt(self, job_id: str, content: bytes) -> bytes:
        """Content in another format, such as the unencrypted format 1, is returned as it is."""
        try:
            envelope = msgspec.msgpack.decode(content, type=_Envelope)
        except msgspec.DecodeError:
            return content
        if envelope.format_version != FORMAT_VERSION:
            return content
        try:
            return self._cipher.decrypt(envelope.nonce, envelope.ciphertext, job_id.encode())
        except (InvalidTag, ValueError):
            raise WrongSecretError(
                "The job is encrypted with another secret. Give every explainer and worker the "
                "same DXLENS_SECRET."
            ) from None


@cache
def _key(secret: str) -> bytes:
    """A person may have chosen the secret, so each guess at it should be slow."""
    return hashlib.scrypt(secret.encode(), salt=b"dxlens jobs", n=2**14, r=8, p=1, dklen=32)
