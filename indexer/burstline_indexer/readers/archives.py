"""Opens zip and tar archives as folders, and checks whatever is packed before it is loaded.

Members are read from the archive itself. A member's own path is only ever shown in messages.
"""

import shutil
import tarfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from typing import IO, cast

from burstline_indexer.core.errors import UsageError
from burstline_indexer.core.text import printable
from burstline_indexer.readers import limits
from burstline_indexer.readers.compression import (
    BLOCK_BYTES,
    DAMAGE,
    damaged,
    first_bytes,
    is_compressed,
    open_bytes,
    zipfile,
)
from burstline_indexer.readers.files import (
    InputFile,
    Member,
    data_files,
    is_shown,
    temporary_path,
)
from burstline_indexer.readers.parquet import PARQUET_MAGIC
from burstline_indexer.readers.parquet_sizes import check_parquet
from burstline_indexer.readers.workbook import ZIP_MAGIC

_EMPTY_ZIP_MAGIC = b"PK\x05\x06"
_ENCRYPTED_FLAG = 1
_UNPACK_HINT = "Unpack the archive with the program that made it, and give the folder."
_OFFICE_PARTS = {"xl/workbook.xml", "[Content_Types].xml", "mimetype"}
_BAD_HEADER = (*DAMAGE, tarfile.TarError, ValueError, OverflowError, RecursionError)


def unpack(files: Sequence[InputFile], skipped: list[str], cleanup: ExitStack) -> list[InputFile]:
    """The files, with each archive's members in its place.

    Whatever is packed is read once here, to find a bomb or damage before anything is written.
    """
    return [
        content
        for file in files
        for content in _Unpacker(file, skipped, cleanup).contents(file, depth=0)
    ]


class _Unpacker:
    """Holds all that comes out of one file, at any depth, to one allowance."""

    def __init__(self, outermost: InputFile, skipped: list[str], cleanup: ExitStack) -> None:
        self._allowance = limits.Allowance(outermost.name, outermost.size)
        self._skipped = skipped
        self._cleanup = cleanup

    def contents(self, file: InputFile, depth: int) -> Iterator[InputFile]:
        head = first_bytes(file, tarfile.BLOCKSIZE)
        if head.startswith((ZIP_MAGIC, _EMPTY_ZIP_MAGIC)):
            file = self._seekable(file)
            members = self._zip_members(file)
        elif head[257:263] in (b"ustar\0", b"ustar "):
            members = self._tar_members(self._seekable(file))
        else:
            members = None
            if PARQUET_MAGIC.match(head):
                file = self._seekable(file)
                check_parquet(file, self._allowance)
            elif file.member or is_compressed(file):
                self._read_through(file)
        if members is None:
            yield file
            return
        limits.check_packing(file.name, depth + 1)
        wanted = self._wanted(file, members)
        if head.startswith(ZIP_MAGIC):  # No more is ever read of a member than its stated size.
            self._allowance.add_bytes(sum(member.size for member in wanted))
        for member in wanted:
            yield from self.contents(member, depth + 1)

    def _wanted(self, archive: InputFile, members: list[Member]) -> list[InputFile]:
        """As in a folder, except that a member which is alone may have any name."""
        files = [
            InputFile(f"{archive.name}/{printable(member.name)}", archive.path, True, member)
            for member in sorted(members, key=lambda each: each.name.split("/"))
            if all(is_shown(part) for part in member.name.split("/") if part not in (".", ".."))
        ]
        if not files:
            self._skipped.append(f"{archive.name} holds no files.")
        if len(files) == 1 and not archive.is_from_folder:
            return [replace(files[0], is_from_folder=False)]
        return data_files(files, self._skipped)

    def _zip_members(self, file: InputFile) -> list[Member] | None:
        """None for a workbook or another office document."""
        try:
            archive = self._cleanup.enter_context(zipfile.ZipFile(file.path))
        except (*_BAD_HEADER, NotImplementedError) as error:
            cause = "its list of members, which comes last, cannot be read."
            raise damaged(file.name, "zip archive or xlsx workbook", cause) from error

        def open_entry(entry: zipfile.ZipInfo) -> IO[bytes]:
            name = f"{file.name}/{printable(entry.filename)}"
            if entry.flag_bits & _ENCRYPTED_FLAG:
                raise UsageError(f"{name} is encrypted.", hint=_UNPACK_HINT)
            try:
                return archive.open(entry)
            except NotImplementedError as error:
                message = f"{name} is packed by a method that cannot be read, such as Deflate64."
                raise UsageError(message, hint=_UNPACK_HINT) from error
            except _BAD_HEADER as error:
                raise damaged(name, "file", error) from error

        if not _OFFICE_PARTS.isdisjoint(archive.namelist()):
            with archive:
                self._allowance.add_bytes(sum(each.file_size for each in archive.infolist()))
            return None
        return [
            # Some Windows tools write backslashes.
            Member(
                each.filename.replace("\\", "/"),
                each.file_size,
                time.mktime((*each.date_time, 0, 0, -1)),
                partial(open_entry, each),
            )
            for each in archive.infolist()
            if not each.filename.endswith(("/", "\\"))
        ]

    def _tar_members(self, file: InputFile) -> list[Member]:
        stream = self._cleanup.enter_context(file.path.open("rb"))
        entries = []
        try:
            archive = tarfile.TarFile(fileobj=stream)
            for entry in archive:
                if entry.size < 0:  # It would lead back to an earlier header, without end.
                    raise tarfile.ReadError("a member's size is negative")
                entries.append(entry)
            # The library takes a header that is cut or damaged for the end.
            stream.seek(archive.offset)
            if stream.read(tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
                raise tarfile.ReadError("its end mark is missing")
        except _BAD_HEADER as error:
            raise damaged(file.name, "tar archive", error) from error
        self._allowance.add_bytes(sum(each.size for each in entries if each.issparse()))
        self._skipped += [
            f"{file.name}/{printable(each.name)} is a link."
            for each in entries
            if each.issym() or each.islnk()
        ]

        def open_entry(entry: tarfile.TarInfo) -> IO[bytes]:
            return cast(IO[bytes], archive.extractfile(entry))

        regular = filter(tarfile.TarInfo.isfile, entries)
        return [
            Member(each.name, each.size, each.mtime, partial(open_entry, each)) for each in regular
        ]

    def _seekable(self, file: InputFile) -> InputFile:
        """The file, or an unpacked temporary copy, for formats that are read out of order."""
        if not file.member and not is_compressed(file):
            return file
        path = temporary_path(self._cleanup)
        unpacked = open_bytes(file, on_unpacked=self._allowance.add_bytes)
        with unpacked as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy, BLOCK_BYTES)
        return replace(file, path=path, member=None)

    def _read_through(self, file: InputFile) -> None:
        # Records are lines, with either ending, or the objects of a JSON array.
        with open_bytes(file, on_unpacked=self._allowance.add_bytes) as stream:
            while block := stream.read(BLOCK_BYTES):
                self._allowance.add_records(max(map(block.count, (b"\n", b"\r", b"{"))))
