"""Clients of a running gateway. They load no model code."""

from dxlens.client.asynchronous import AsyncClient
from dxlens.client.synchronous import Client

__all__ = ["AsyncClient", "Client"]
