"""TLS settings: the OS's trust store, or what the command asks for."""

import asyncio
import ssl
import sys
from pathlib import Path
from typing import NamedTuple

import truststore

from studio.calls.errors import TlsError
from studio.calls.request import Request

KEPT = 32


class _Settings(NamedTuple):
    insecure: bool
    minimum: str | None
    ca: str | None
    cert: str | None
    key: str | None
    password: str | None
    changed: tuple[int, ...]
    """When each file was last written, so that a renewed certificate is read again."""


class Contexts:
    """Requests with the same settings get the same context, and so share connections."""

    def __init__(self) -> None:
        self._built: dict[_Settings, ssl.SSLContext] = {}
        self._building = asyncio.Lock()

    async def get(self, request: Request) -> ssl.SSLContext:
        how = request.transfer
        try:
            changed = tuple(Path(name).stat().st_mtime_ns for name in how.files)
        except OSError as error:
            raise TlsError(f"The file {error.filename} cannot be read: {error.strerror}.") from None
        settings = _Settings(
            how.insecure, how.tls_min, how.ca_file, how.cert_file, how.key_file, request.key_password, changed
        )
        if settings not in self._built:
            async with self._building:
                if settings not in self._built:
                    self._built[settings] = await asyncio.to_thread(_build, settings)
                    if len(self._built) > KEPT:
                        del self._built[next(iter(self._built))]
        return self._built[settings]


def _build(settings: _Settings) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if settings.insecure or settings.ca else _system_context()
    context.set_alpn_protocols(["http/1.1"])
    context.minimum_version = ssl.TLSVersion.TLSv1_3 if settings.minimum == "1.3" else ssl.TLSVersion.TLSv1_2
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if settings.insecure:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    elif settings.ca:
        try:
            context.load_verify_locations(settings.ca)
        except OSError:
            raise TlsError(f"--cacert {settings.ca} is no readable file of PEM certificates.") from None
    if settings.cert:
        try:
            # With None for a password, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(settings.cert, settings.key, settings.password or "")
        except OSError:
            raise TlsError(
                f"--cert {settings.cert} cannot be used. It must be a PEM certificate, with its private key in the "
                "same file or in --key, and with --pass if the key is encrypted."
            ) from None
    return context


def _system_context() -> ssl.SSLContext:
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if sys.platform in ("darwin", "win32"):
        return context
    # Here truststore only finds OpenSSL's files, but reads them again for each connection, blocking the loop.
    # The plain context inside it keeps them after the first.
    return context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="localhost").context
