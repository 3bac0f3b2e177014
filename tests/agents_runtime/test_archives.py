import contextlib
import stat
import struct
import zipfile

import pytest

from agents_runtime.core.errors import BadInput
from agents_runtime.workspace.archive import MAX_ZIP_BYTES, read_zip
from agents_runtime.workspace.files import MAX_FILES, MAX_TOTAL_BYTES
from tests.support.orders import zipped

PLAIN = zipped({"main.py": "print('hello')\n" * 20})


def of_kind(name, kind):
    member = zipfile.ZipInfo(name)
    member.external_attr = (kind | 0o644) << 16
    return member


def with_directory_field(data, offset, layout, value):
    patched = bytearray(data)
    struct.pack_into(layout, patched, data.index(b"PK\x01\x02") + offset, value)
    return bytes(patched)


REFUSED = {
    "leads outside": lambda: zipped({"a.py": "", "node_modules/../../b.py": ""}),
    "leads outside the": lambda: zipped({"..\\b.py": ""}),
    "absolute path": lambda: zipped({"/tmp/a.py": ""}),
    "is an absolute": lambda: zipped({"C:\\a.py": ""}),
    "is a link": lambda: zipped({of_kind("a.py", stat.S_IFLNK): "b.py"}),
    "special file": lambda: zipped({of_kind("a.py", stat.S_IFIFO): ""}),
    "more than 16 MiB": lambda: zipped({"a": bytes(MAX_TOTAL_BYTES // 2), "b": bytes(MAX_TOTAL_BYTES // 2 + 1)}),
    "'big' is damaged": lambda: with_directory_field(zipped({"big": bytes(2 * MAX_TOTAL_BYTES)}), 24, "<I", 10),
    "larger than 20 MiB": lambda: bytes(MAX_ZIP_BYTES + 1),
    "more than 500 files": lambda: zipped({f"{n}.txt": "" for n in range(MAX_FILES + 1)}),
    "encrypted": lambda: with_directory_field(PLAIN, 8, "<H", 1),
    "Choose Deflate": lambda: zipped({"a.py": "a"}, zipfile.ZIP_BZIP2),
    "'a.py' twice": lambda: zipped({"a.py": "1", "./a.py": "2"}),
    "both a file and a folder": lambda: zipped({"a": "", "a/b": ""}),
    "control code": lambda: zipped({"a\nb": ""}),
    "Rename it": lambda: zipped({"a.py ": ""}),
    "cut short": lambda: PLAIN[:-30],
    "not a zip file": lambda: b"",
    "no files. Left out: .git": lambda: zipped({".git/config": "", "empty/": ""}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_zip_that_cannot_be_trusted_is_refused_with_the_cause(cause):
    with pytest.raises(BadInput, match=cause):
        read_zip(REFUSED[cause]())


def test_damage_to_any_byte_is_refused_or_harmless():
    for at in range(len(PLAIN)):
        for flip in (0x01, 0x20, 0xFF):
            with contextlib.suppress(BadInput):
                project = read_zip(PLAIN[:at] + bytes([PLAIN[at] ^ flip]) + PLAIN[at + 1 :])
                assert dict(project.files) == {"main.py": b"print('hello')\n" * 20}


def test_the_top_folder_is_stripped_and_the_buyer_is_told_what_was_left_out():
    litter = ["__MACOSX/app/._main.py", "app/.git/config", "app/.env", of_kind("app/node_modules/.bin/x", stat.S_IFLNK)]
    project = read_zip(zipped({"app/": "", "app/main.py": "a", "app\\lib\\b.py": "b", **dict.fromkeys(litter, "")}))
    assert dict(project.files) == {"main.py": b"a", "lib/b.py": b"b"}
    assert project.note == "Left out: .env, .git, __MACOSX, node_modules."


def test_keys_are_left_out_and_any_kind_of_space_is_let_in():
    kept = [".env.example", "9.41\u202fAM.png", "仕様\u3000書.md"]
    assert sorted(read_zip(zipped(dict.fromkeys([*kept, ".env.production"], ""))).files) == kept


def test_a_folder_beside_the_repository_is_not_a_top_folder():
    assert list(read_zip(zipped({"src/a.py": "", ".git/HEAD": ""})).files) == ["src/a.py"]


def test_names_are_read_as_a_mac_writes_them():
    decomposed = "cafe\u0301.txt".encode()
    unflagged = zipped({"x" * len(decomposed): ""}).replace(b"x" * len(decomposed), decomposed)
    assert list(read_zip(unflagged).files) == ["caf\u00e9.txt"]
