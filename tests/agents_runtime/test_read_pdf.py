import pytest

from agents_runtime.core.sandbox import Command
from agents_runtime.sandbox.bubblewrap import Bubblewrap
from tests.support.using import kept, use

WORDS = b"BT /F 12 Tf 72 700 Td (Caf\\351 results) Tj ET"
PICTURE = b"q 600 0 0 800 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q"
ENCRYPTING = """
from pypdf import PdfWriter
for name, password in (("locked.pdf", "secret"), ("restricted.pdf", "")):
    writer = PdfWriter(clone_from="a.pdf")
    writer.encrypt(password, "owner", algorithm="AES-128")
    writer.write(name)
"""


def pdf(*drawings):
    encoding = b"<< /BaseEncoding /WinAnsiEncoding /Differences [1 /fi /twosuperior] >>"
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding %b >>" % encoding
    kids = b" ".join(b"%d 0 R" % (3 + 2 * at) for at in range(len(drawings)))
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"<< /Type /Pages /Kids [%b] /Count %d >>" % (kids, len(drawings))]
    for drawing in drawings:
        page = b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F %b >> >>" % font
        objects.append(page + b" /Contents %d 0 R >>" % (len(objects) + 2))
        objects.append(b"<< /Length %d >>\nstream\n%b\nendstream" % (len(drawing), drawing))
    body, table = b"%PDF-1.4\n", b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, content)
    return (
        body + table + b"trailer << /Root 1 0 R /Size %d >>\nstartxref\n%d\n%%%%EOF\n" % (len(objects) + 1, len(body))
    )


async def read(bench, content, **more):
    [result] = await use(bench, ("read_pdf", {"path": "a.pdf", **more}), files={"a.pdf": content})
    return result


async def test_the_text_comes_by_page_even_after_stray_bytes(bench):
    text = "[Page 1]\nCafé results\n\n[Page 2]\n[This page has no text. It may be a picture.]"
    assert await read(bench, b"\xef\xbb\xbf\r\n" + pdf(WORDS, PICTURE)) == (True, text)


async def test_a_ligature_becomes_its_letters_and_a_power_stays_one(bench):
    assert await read(bench, pdf(b"BT /F 12 Tf (\1nd x\2) Tj ET")) == (True, "[Page 1]\nfind x²")


async def test_a_long_document_is_saved_as_far_as_the_limit_and_says_so(bench):
    ok, _ = await read(bench, pdf(*[WORDS] * 501), save_as="paper.txt")
    text = kept(bench)["paper.txt"].decode()
    assert (ok, text.count("Café results")) == (True, 500)
    assert text.endswith("[It is too long: only 500 of its 501 pages were read.]\n")


async def test_only_a_file_that_needs_a_password_is_refused_as_encrypted(bench):
    making = Command(("/opt/readers/bin/python3", "-c", ENCRYPTING), keeps_files=True)
    made = (await Bubblewrap().run(making, {"a.pdf": pdf(WORDS)})).changes
    assert await read(bench, made["restricted.pdf"]) == (True, "[Page 1]\nCafé results")
    refusal = "a.pdf is encrypted with a password. Save a copy without one."
    assert await read(bench, made["locked.pdf"]) == (False, refusal)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        pytest.param(pdf(PICTURE), "a.pdf has no text, so it is probably a scan.", id="scanned"),
        pytest.param(pdf(WORDS)[:300], "a.pdf is damaged, or was cut short.", id="cut"),
        pytest.param(b"<html>Sign in</html>", "a.pdf is not a PDF.", id="html"),
        pytest.param(b"", "a.pdf is empty.", id="empty"),
    ],
)
async def test_a_file_without_text_is_refused_with_the_cause(bench, content, cause):
    ok, output = await read(bench, content)
    assert (ok, output[: len(cause)]) == (False, cause)
