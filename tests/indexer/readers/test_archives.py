"""Compressed files and archives."""

import bz2
import gzip
import io
import json
import lzma
import random
import tarfile
from contextlib import ExitStack, suppress

import openpyxl
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from burstline_indexer.core.errors import UsageError
from burstline_indexer.ingest.plan import plan_files
from burstline_indexer.readers.archives import unpack
from burstline_indexer.readers.compression import open_bytes, zipfile, zstd
from burstline_indexer.readers.files import InputFile
from burstline_indexer.readers.options import LoadOptions

TEXTS = ["Café opens", "Storm warning"]
RECORDS = [{"date": f"2024-03-0{day}", "text": text} for day, text in enumerate(TEXTS, 1)]
CSV = "date,text\n2024-03-01,Café opens\n2024-03-02,Storm warning\n".encode()
LINES = [json.dumps(record).encode() + b"\n" for record in RECORDS]
COMPRESS = {"gzip": gzip.compress, "zstd": zstd.compress, "bz2": bz2.compress, "xz": lzma.compress}


def as_zip(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, member in members.items():
            archive.writestr(zipfile.ZipInfo(name), member, method)
    return content.getvalue()


def as_tar(members, links=()):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w") as archive:
        for name, member in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(member)
            archive.addfile(entry, io.BytesIO(member))
        for name, target in links:
            entry = tarfile.TarInfo(name)
            entry.type, entry.linkname = tarfile.SYMTYPE, target
            archive.addfile(entry)
    return content.getvalue()


def as_xlsx():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [RECORDS[0], *(record.values() for record in RECORDS)]:
        book.active.append(list(row))
    book.save(content)
    return content.getvalue()


def as_parquet():
    content = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(RECORDS), content)
    return content.getvalue()


def with_zip_field(offset, value):
    """A zip whose one member has a byte changed in both of its headers."""
    content = bytearray(as_zip({"a.csv": CSV}))
    content[offset] = content[content.index(b"PK\x01\x02") + offset + 2] = value
    return bytes(content)


def nested(pack, depth):
    return pack(nested(pack, depth - 1)) if depth else CSV


PACK = COMPRESS | {
    "zip": lambda content: as_zip({"any name": content}),
    "tar.gz": lambda content: gzip.compress(as_tar({"./any name": content})),
}
FORMATS = {
    "csv": CSV,
    "json": json.dumps(RECORDS).encode(),
    "xlsx": as_xlsx(),
    "parquet": as_parquet(),
}


@pytest.mark.parametrize("packing", PACK)
@pytest.mark.parametrize("form", FORMATS)
def test_any_format_inside_any_packing(load, write, packing, form):
    load(write(PACK[packing](FORMATS[form])))
    assert load.stored.values("body") == TEXTS


@pytest.mark.parametrize("kind", COMPRESS)
def test_every_frame_is_read(load, write, kind):
    load(write(b"".join(COMPRESS[kind](line) + bytes(4) for line in LINES)))
    assert load.stored.values("body") == TEXTS


def test_zstd_with_a_long_window_after_a_skippable_frame(load, write):
    packer = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    frame = packer.compress(CSV) + packer.flush()
    with pytest.raises(zstd.ZstdError, match="too much memory"):
        zstd.decompress(frame)
    load(write(b"\x50\x2a\x4d\x18\x04\0\0\0size" + frame))
    assert load.stored.values("body") == TEXTS


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD])
def test_a_zip_with_another_method(load, write, method):
    assert load(write(as_zip({"a.csv": CSV}, method)))["indexed"] == 2


@pytest.mark.parametrize("pack", [as_zip, as_tar])
def test_an_archive_acts_as_a_folder(load, write, pack):
    members = {
        "news/a.jsonl.xz": lzma.compress(LINES[0]),
        "news/more.zip": as_zip({"RC_2024-03.zst": zstd.compress(LINES[1])}),
        "news/logo.png": b"\x89PNG",
        "README.txt": b"About these files\n",
        "__MACOSX/news/._a.jsonl": b"\0\5",
    }
    skipped = load(write(pack(members)).name)["skipped"]
    assert load.stored.values("body") == TEXTS
    assert sorted(each.split()[0] for each in skipped) == [
        "input/README.txt",
        "input/news/logo.png",
    ]


def test_a_log_with_no_year_is_dated_by_its_own_time_in_the_archive(load, write):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        entry = zipfile.ZipInfo("syslog", (2019, 4, 1, 12, 0, 0))
        archive.writestr(entry, "Mar  3 10:00:00 web1 sshd[7]: Session opened\n" * 3)
    assert load(write(content.getvalue()))["first"].startswith("2019-03-03")


def test_a_zipped_slack_export_loads_as_its_folder_does(load, write, shared):
    folder = shared("cases/files/slack/users.json").parent
    members = {str(each.relative_to(folder)): each.read_bytes() for each in folder.rglob("*.json")}
    assert load(write(as_zip(members)))["added"] == load(folder)["unchanged"] == 260


def test_a_folder_may_hold_packed_files(load, write):
    write(bz2.compress(LINES[0]), "news/a.jsonl.bz2")
    load(write(as_zip({"b.json": LINES[1]}), "news/b.ZIP").parent)
    assert load.stored.values("body") == TEXTS


def test_no_member_is_written_or_followed_by_its_path(load, write, tmp_path):
    beside = write(CSV.replace(b"Storm", b"Other"), "beside.csv")
    members = {"../up.jsonl": LINES[0], f"{tmp_path}/absolute.jsonl": LINES[1]}
    content = gzip.compress(as_tar(members, links=[("link.csv", str(beside))]))
    assert "link.csv is a link" in load(write(content, "in/a.tgz"))["skipped"][0]
    assert load.stored.values("body") == TEXTS
    assert [*tmp_path.rglob("*.jsonl"), *tmp_path.parent.glob("up.jsonl")] == []


def test_a_reddit_dump(load_anywhere, shared, burstline_cli):
    assert load_anywhere(shared("cases/files/reddit.zst"))["indexed"] == 260
    where = ["--index", load_anywhere.name, *load_anywhere.site.args]
    result = burstline_cli("detect", "blackout", *where, "--format", "json").json()
    assert (result["hits"], result["bursts"][0]["peak"][:10]) == (20, "2024-03-31")


@pytest.mark.parametrize("kind", COMPRESS)
@pytest.mark.parametrize("harm", [lambda frame: frame[:-6], lambda frame: b"??" + frame[2:]])
def test_a_cut_or_damaged_last_frame_is_refused(load, write, kind, harm):
    content = COMPRESS[kind](LINES[0]) + harm(COMPRESS[kind](LINES[1]))
    assert f"damaged or incomplete {kind}" in load.refusal(write(content))
    assert not (load.site.target / "indices" / load.name).exists()


TWO = {"a.jsonl": LINES[0], "b.jsonl": LINES[1]}
REFUSED = {
    "cut zip": (as_zip(TWO)[:-30], "damaged or incomplete zip"),
    "changed zip": (as_zip(TWO, 0).replace(b"Storm", b"Swarm"), "b.jsonl is a damaged"),
    "encrypted": (with_zip_field(6, 1), "a.csv is encrypted"),
    "deflate64": (with_zip_field(8, 9), "Deflate64"),
    "empty zip": (as_zip({}), "holds no files"),
    "a document": (as_zip({"[Content_Types].xml": "", "a.csv": CSV}), "another kind of document"),
    "tar cut in a member": (as_tar(TWO)[:1550], "damaged or incomplete tar"),
    "tar cut between members": (as_tar(TWO)[:1024], "end mark is missing"),
    "zips in zips": (nested(PACK["zip"], 4), "3 levels deep"),
    "gzip on gzip": (nested(gzip.compress, 4), "3 levels deep"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_archive_is_refused_before_anything_is_written(load, write, case):
    content, cause = REFUSED[case]
    assert cause in load.refusal(write(content))
    assert not (load.site.target / "indices" / load.name).exists()


@pytest.mark.parametrize("kind", ["zstd", "bz2", "xz"])
def test_a_bomb_is_refused(load, write, kind):
    assert "500 times its size" in load.refusal(write(COMPRESS[kind](b" " * 2**20) * 5000))


@pytest.mark.parametrize("pack", [as_zip, as_tar])
def test_members_share_one_limit(load, write, pack):
    def copies(content):
        return write(pack({f"{n}.csv.zst": zstd.compress(content) for n in range(8)}))

    assert "500 times its size" in load.refusal(copies(b" " * 2**23))
    assert "rows for each byte" in load.refusal(copies(b"2024,a\n" * 200_000))


def test_a_zip_bomb_is_refused_by_its_stated_sizes(load, write):
    assert "500 times its size" in load.refusal(write(as_zip({"a.csv": b" " * 2**26})))


@pytest.mark.parametrize("packing", PACK)
def test_bytes_come_out_as_they_went_in(write, packing):
    content = b"x" + random.Random(0).randbytes(300_000) + bytes(600_000)
    with ExitStack() as cleanup:
        [file] = unpack([InputFile("input", write(PACK[packing](content)))], [], cleanup)
        progress = []
        with open_bytes(file, progress.append) as stream:
            assert stream.read() == content
        assert sum(progress) == file.size


SEEDS = [*(pack(CSV) for pack in PACK.values()), as_zip(TWO), as_tar(TWO)[:2560], as_parquet()]


@settings(
    max_examples=200,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(SEEDS),
    st.lists(st.tuples(st.integers(4, 3000), st.binary(max_size=4), st.integers(0, 4)), max_size=3),
)
def test_any_damage_gives_rows_or_a_usage_error(write, seed, edits):
    content = bytearray(seed)
    for place, inserted, removed in edits:
        start = place % len(content)
        content[start : start + removed] = inserted
    with suppress(UsageError), plan_files([write(bytes(content))], LoadOptions()) as plan:
        assert all(list(part.table.read(lambda _: None)) for part in plan.parts)
