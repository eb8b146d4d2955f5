"""A file's bytes, through gzip, zstd, bz2 or xz if its first bytes say so."""

import bz2
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any, cast

from zlib_ng import gzip_ng, zlib_ng

from burstline_indexer.core.errors import UsageError
from burstline_indexer.readers import limits
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.rows import Advance, ignore_progress

if sys.version_info >= (3, 14):
    import zipfile as zipfile

    from compression import zstd
else:
    from backports import zstd
    from backports.zstd import zipfile as zipfile  # 3.14's, which bounds what one read unpacks.

BLOCK_BYTES = 2**18
# bz2 reports bad data as an OSError.
DAMAGE = (
    EOFError,
    OSError,
    zlib.error,
    lzma.LZMAError,
    zstd.ZstdError,
    zipfile.BadZipFile,
    cast(type[Exception], zlib_ng.error),
)

_MAGIC = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<xz>\xfd7zXZ\x00)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # pzstd starts with a skippable frame.
)
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}  # zstd --long=31
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstd": partial(zstd.ZstdDecompressor, options=_LONG_WINDOW),
}


@contextmanager
def open_bytes(
    file: InputFile, advance: Advance = ignore_progress, on_unpacked: Advance = ignore_progress
) -> Iterator[io.BufferedReader]:
    """`advance` is told of the bytes read as they are stored, and `on_unpacked` of those made."""
    packed_bytes = unpacked_bytes = 0

    def count_packed(count: int) -> None:
        nonlocal packed_bytes
        packed_bytes += count
        advance(count)

    def count_unpacked(count: int) -> None:
        nonlocal unpacked_bytes
        unpacked_bytes += count
        limits.check_expansion(file.name, packed_bytes, unpacked_bytes)
        on_unpacked(count)

    with file.open() as stored:
        stream = _stream_of(file.name, "file", _blocks(stored), count_packed)
        layers = 0
        while kind := compression_of(stream.peek()):
            layers += 1
            limits.check_packing(file.name, layers)
            stream = _stream_of(file.name, f"{kind} file", _unpacked(stream, kind), count_unpacked)
        yield stream


def first_bytes(file: InputFile, count: int) -> bytes:
    with open_bytes(file) as stream:
        return stream.read(count)


def compression_of(head: bytes) -> str | None:
    found = _MAGIC.match(head)
    return found.lastgroup if found else None


def is_compressed(file: InputFile) -> bool:
    with file.open() as stored:
        return bool(compression_of(_stream_of(file.name, "file", _blocks(stored)).peek()))


def damaged(name: str, kind: str, cause: object) -> UsageError:
    return UsageError(
        f"{name} is a damaged or incomplete {kind}: {str(cause) or 'it ends too early'}",
        hint="Copy or export it again, then run the same command.",
    )


def _blocks(stream: IO[bytes] | gzip_ng.GzipNGFile) -> Iterator[bytes]:
    return iter(partial(stream.read, BLOCK_BYTES), b"")


def _unpacked(packed: io.BufferedReader, kind: str) -> Iterator[bytes]:
    """Every frame in turn. `bz2.open` and `lzma.open` would stop silently at a damaged one."""
    if kind == "gzip":
        yield from _blocks(gzip_ng.GzipNGFile(fileobj=packed))  # type: ignore[no-untyped-call]
        return
    pending = b""
    while pending or (pending := packed.read(io.DEFAULT_BUFFER_SIZE)):
        if not (pending := pending.lstrip(b"\0")):  # Padding after a frame.
            continue
        frame = _DECOMPRESSORS[kind]()
        yield frame.decompress(pending, BLOCK_BYTES)
        while not frame.eof:
            more = packed.read(io.DEFAULT_BUFFER_SIZE) if frame.needs_input else b""
            if frame.needs_input and not more:
                raise EOFError
            yield frame.decompress(more, BLOCK_BYTES)
        pending = frame.unused_data


def _stream_of(
    name: str, kind: str, blocks: Iterator[bytes], count: Advance = ignore_progress
) -> io.BufferedReader:
    return io.BufferedReader(_BlockReader(name, kind, blocks, count), BLOCK_BYTES)


class _BlockReader(io.RawIOBase):
    """Makes a stream of blocks, counts them, and names the damage that it meets."""

    def __init__(self, name: str, kind: str, blocks: Iterator[bytes], count: Advance) -> None:
        self._name, self._kind, self._count = name, kind, count
        self._blocks = filter(None, blocks)
        self._held = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self._held:
            try:
                self._held = memoryview(next(self._blocks, b""))
            except DAMAGE as error:
                raise damaged(self._name, self._kind, error) from error
            self._count(len(self._held))
        size = min(len(buffer), len(self._held))
        buffer[:size], self._held = self._held[:size], self._held[size:]
        return size
