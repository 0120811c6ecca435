"""Tab-separated data files: small ones read whole, and big sorted ones searched where they lie."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


def rows_of(path: Path, comment: str = "#") -> list[list[str]]:
    """Every row of a small tab-separated file, without its comments."""
    lines = path.read_text("utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith(comment)]


def pairs_of(path: Path, comment: str = "#") -> dict[str, str]:
    """A file of two-character words, as first character -> second."""
    return {pair[0]: pair[1] for row in rows_of(path, comment) for pair in row[0].split()}


class SortedTable:
    """Tab-separated UTF-8 rows in byte order. Read-only, so threads may share it."""

    def __init__(self, path: Path) -> None:
        self._data = path.read_bytes()

    @staticmethod
    def write(path: Path, rows: Iterable[Sequence[str]]) -> None:
        path.write_bytes(b"".join(sorted(("\t".join(row) + "\n").encode() for row in rows)))

    def starting_with(self, prefix: str) -> Iterator[list[str]]:
        """The rows whose line starts with `prefix`. End it with a tab to match a whole key."""
        data, wanted = self._data, prefix.encode("utf-8", "surrogatepass")

        def head_of_line(at: int) -> bytes:
            start = data.rfind(b"\n", 0, at) + 1
            return data[start : start + len(wanted)]

        start = bisect_left(range(len(data)), wanted, key=head_of_line)
        while data.startswith(wanted, start):
            end = data.index(b"\n", start)
            yield data[start:end].decode().removesuffix("\r").split("\t")
            start = end + 1
