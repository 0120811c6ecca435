"""What the operator chose, and the limits that hold whatever they chose."""

import ipaddress
from dataclasses import dataclass, field

from huamei.errors import OptionError

MAX_HEAD = 64 << 10  # bytes of an HTTP request before its body
MAX_ENTRIES = 200  # of a request's own lexicon
MAX_WAITING = 100  # utterances of one connection
MAX_BACKLOG = 5  # seconds that a request has waited to start, after which no more are taken
LIVE_FACTOR = 5  # text that arrives in fragments may be this many times `max_characters`
IDLE_FACTOR = 10  # a WebSocket or Wyoming connection may be silent this many times `timeout`
STREAMS_PER_THREAD = 128
RATE_WITH_KEYS = 3000  # requests a minute


@dataclass(frozen=True)
class Settings:
    voices: tuple[str, ...] = ()  # none means the bundled voice
    lexicon: str | None = None
    host: str = "127.0.0.1"
    port: int = 8000
    wyoming_host: str = "127.0.0.1"
    wyoming_port: int | None = None
    workers: int = 1
    threads: int | None = None  # that synthesise, in each worker
    keys: tuple[str, ...] = field(default=(), repr=False)
    watermark: bool = True
    max_characters: int = 4096
    max_seconds: int = 1800
    max_streams: int | None = None  # in each worker
    rate_limit: int | None = None  # requests a minute for each key; 0 is no limit
    timeout: int = 60  # seconds for which a client may stall

    def __post_init__(self) -> None:
        ranges = {
            "port": (0, 65535),
            "wyoming_port": (0, 65535),
            "workers": (1, 256),
            "threads": (1, 256),
            "max_characters": (1, 1_000_000),
            "max_seconds": (1, 1_000_000),
            "max_streams": (1, 100_000),
            "rate_limit": (0, 10_000_000),
            "timeout": (1, 86400),
        }
        for name, (low, high) in ranges.items():
            if (value := getattr(self, name)) is not None and not low <= value <= high:
                flag = name.replace("_", "-")
                raise OptionError(f"--{flag} must be from {low} to {high}, not {value}", name)
        if not all(key.isascii() and key.isprintable() and " " not in key for key in self.keys):
            raise OptionError("a key in HUAMEI_API_KEYS has a space or is not ASCII", "keys")
        if not self.keys and not is_loopback(self.host):
            raise OptionError(
                f"other machines could reach {self.host!r}, so it needs API keys: "
                "set HUAMEI_API_KEYS to one or more, split by commas",
                "host",
            )

    @property
    def max_body(self) -> int:
        """Bytes of a request or message. JSON may spend twelve on a character."""
        return max(256 << 10, 16 * self.max_characters)

    @property
    def rate(self) -> int:
        if self.rate_limit is None:
            return RATE_WITH_KEYS if self.keys else 0
        return self.rate_limit


def is_loopback(host: str) -> bool:
    """By its spelling alone: what another name resolves to can change."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
