"""How a request travels, as opposed to what it says."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Transfer:
    follow: bool = False
    max_redirects: int = 50
    keep_post: frozenset[int] = frozenset()
    """Redirect statuses after which a POST stays a POST (`--post301` and its kin)."""
    fixed_method: bool = False
    """`-X` with `-L`: as in curl, the method stays the same after a redirect, even where the body is dropped."""
    auto_referer: bool = False
    max_time: float | None = None
    connect_timeout: float | None = None
    max_size: int | None = None
    retries: int = 0
    retry_delay: float | None = None
    retry_max_time: float | None = None
    retry_all_errors: bool = False
    retry_refused: bool = False
    insecure: bool = False
    tls_min: str | None = None
    """`1.2` or `1.3`."""
    ca_file: str | None = None
    cert_file: str | None = None
    key_file: str | None = None
    no_proxy: str | None = None
    ip_version: int | None = None

    @property
    def files(self) -> tuple[str, ...]:
        """The local files that the command names; each needs the user's approval."""
        return tuple(name for name in (self.ca_file, self.cert_file, self.key_file) if name)
