"""Reads a stranger's zip or PDF into memory. Nothing of it touches a disk, and no size that it states is believed."""

import io
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from contextlib import suppress

from agents_runtime.core.errors import BadInput
from agents_runtime.core.sandbox import MIB
from agents_runtime.core.text import printable
from agents_runtime.workspace.files import MAX_TOTAL_BYTES, BadFile, Workspace
from agents_runtime.workspace.project import DESKTOP_LITTER, MAX_ENTRIES, Project, admit, room_left, unwanted_part

MAX_ZIP_BYTES = 20 * MIB
UNNAMED_PDF = "document.pdf"
PDF_HEADER_WITHIN_BYTES = 1024  # readers allow this much before it

_ENCRYPTED, _NAME_IS_UTF8 = 0x1, 0x800
# zipfile unpacks only these a bounded piece at a time.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
DAMAGE = (zipfile.BadZipFile, zlib.error, struct.error, EOFError, ValueError, OverflowError, NotImplementedError)


def read_zip(data: bytes, name: str = "") -> Project:
    """A PDF stands for a zip of that one file, called `name`. Raises BadInput, with the cause."""
    if not data.startswith(b"PK") and b"%PDF-" in data[:PDF_HEADER_WITHIN_BYTES]:
        return _lone_pdf(data, name)
    try:
        if len(data) > MAX_ZIP_BYTES:
            raise BadFile(f"It is larger than {MAX_ZIP_BYTES // MIB} MiB. Leave out what the team does not need.")
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except DAMAGE as error:
            cause = "It is damaged or cut short" if data.startswith(b"PK") else "It is not a zip file or a PDF"
            raise BadFile(f"{cause}. Compress the project's folder as a .zip again.") from error
        with archive:
            return _unpack(archive)
    except BadFile as error:
        raise BadInput(printable(f"The zip cannot be used. {error}")[:600]) from error


def _lone_pdf(data: bytes, name: str) -> Project:
    if len(data) > MAX_TOTAL_BYTES:
        raise BadInput(f"The PDF is larger than {MAX_TOTAL_BYTES // MIB} MiB. Save it with smaller images.")
    files = Workspace()
    if name.lower().endswith(".pdf") and "/" not in name:
        with suppress(BadFile):
            admit(files, unicodedata.normalize("NFC", name), data)
    return Project(files or Workspace({UNNAMED_PDF: data}))


def _unpack(archive: zipfile.ZipFile) -> Project:
    if len(archive.infolist()) > MAX_ENTRIES:
        raise BadFile(f"It holds more than {MAX_ENTRIES:,} files and folders.")
    named = [(name_of(member), member) for member in archive.infolist()]
    members = [(name, member) for name, member in named if name and not name.endswith("/")]
    top = top_folder([name for name, _ in members])
    files, left_out = Workspace(), set()
    for name, member in members:
        path = name.removeprefix(top)
        if part := unwanted_part(path):
            left_out.add(part)
        else:
            admit(files, path, content_of(archive, member, path, room_left(files) + 1))
    project = Project(files, tuple(sorted(left_out)))
    if not files:
        raise BadFile(f"It holds no files. {project.note}".rstrip())
    return project


def name_of(member: zipfile.ZipInfo) -> str:
    name = member.orig_filename
    if not member.flag_bits & _NAME_IS_UTF8:
        with suppress(UnicodeError):  # macOS and Info-ZIP write UTF-8 without saying so
            name = name.encode("cp437").decode()
    name = unicodedata.normalize("NFC", name).replace("\\", "/")  # as Windows PowerShell writes it
    if re.match(r"/|[A-Za-z]:", name):
        raise BadFile(f"{name[:200]!r} is an absolute path. Compress the project from inside its folder.")
    if ".." in name.split("/"):
        raise BadFile(f"{name[:200]!r} leads outside the project. Compress the project from inside its folder.")
    return name.removeprefix("./")


def top_folder(names: list[str]) -> str:
    """The one folder that holds everything, with its slash, or nothing."""
    tops = {"".join(name.partition("/")[:2]) for name in names}
    tops = {top for top in tops if top.rstrip("/").lower() not in DESKTOP_LITTER}
    top = tops.pop() if len(tops) == 1 else ""
    return top if top.endswith("/") and not unwanted_part(top) else ""


def content_of(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: str, max_bytes: int) -> bytes:
    shown = repr(path[:200])
    kind = stat.S_IFMT(member.external_attr >> 16)
    if kind == stat.S_IFLNK:
        raise BadFile(f"{shown} is a link. Replace it with the file itself, or leave it out.")
    if kind not in (0, stat.S_IFREG):
        raise BadFile(f"{shown} is a special file, such as a device or a pipe. Leave it out.")
    if member.flag_bits & _ENCRYPTED:
        raise BadFile(f"{shown} is encrypted. Compress the project without a password.")
    if member.compress_type not in _METHODS:
        raise BadFile(f"{shown} is compressed in an unusual way. Choose Deflate, the usual method.")
    try:
        with archive.open(member) as file:
            return file.read(max_bytes)
    except DAMAGE as error:
        raise BadFile(f"{shown} is damaged. Compress the project again.") from error
