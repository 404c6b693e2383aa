import bz2
import gzip
import io
import lzma
import random
import sys
from pathlib import Path

import pytest

from benchbuild.core.errors import UserError
from benchbuild.sources.io.compression import open_bytes

TEXT = random.Random(1).randbytes(150_000).hex("\n", 30).encode()
PACKERS = [gzip.compress, lambda data: bz2.compress(data, 1), lzma.compress]
each_packer = pytest.mark.parametrize("pack", PACKERS, ids=["gz", "bz2", "xz"])


@pytest.fixture(params=["file", "standard input"])
def read(request, tmp_path, monkeypatch):
    def read(data):
        path = tmp_path / "dump"
        path.write_bytes(data)
        if request.param == "standard input":
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
            path = Path("-")
        with open_bytes(path) as stream:
            return b"".join(stream)

    return read


def flipped(data, place):
    return data[:place] + bytes([data[place] ^ 0xFF]) + data[place + 1 :]


def test_a_plain_file_is_read_as_it_is(read):
    assert read(TEXT) == TEXT
    assert read(b"") == b""


@each_packer
def test_archives_are_known_by_their_bytes_and_may_be_joined(read, pack):
    assert read(pack(TEXT) + pack(b"more")) == TEXT + b"more"
    assert read(pack(TEXT) + pack(b"")) == TEXT
    assert read(pack(b"")) == b""


@each_packer
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: data[:8],
        lambda data: flipped(data, len(data) // 2),
        lambda data: data + flipped(data, 1),
    ],
    ids=["half", "last byte", "header alone", "middle", "second header"],
)
def test_damage_is_an_error_that_says_how_far_it_got(read, pack, damage):
    with pytest.raises(UserError, match=r"cut off or corrupt after [\d,]+ bytes"):
        read(damage(pack(TEXT)))


@each_packer
def test_the_position_ends_at_the_size_on_disk(tmp_path, pack):
    (path := tmp_path / "dump").write_bytes(pack(TEXT))
    with open_bytes(path) as stream:
        stream.read()
        assert stream.position() == stream.size == path.stat().st_size
