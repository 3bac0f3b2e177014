"""Third-party packages, from a folder of wheels and an npm registry that the tests make."""

import asyncio
import io
import json
import os
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from agents_runtime import programs
from agents_runtime.core.errors import BadInput, Unavailable
from agents_runtime.core.sandbox import Command
from agents_runtime.sandbox import packages, toolchain
from agents_runtime.sandbox.bubblewrap import Bubblewrap, require_sandbox
from agents_runtime.sandbox.packages import installing
from marketplace.stack import doctor


def tarball(folder, files):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(f"{folder}/{name}")
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return content.getvalue()


def add_wheel(folder, name, version, requires=""):
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        info = f"{name}-{version}.dist-info"
        wheel.writestr(f"{name}.py", f"VERSION = {version!r}")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requires}")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """An empty cache of packages, with the tools already there, and installers that know of no real index."""
    folder = tmp_path / "cache"
    folder.mkdir()
    (folder / "programs").symlink_to(programs.install(toolchain.TOOLS).parent)
    for name in [name for name in os.environ if name.lower().startswith(("pip_", "npm_")) or "proxy" in name.lower()]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("AGENTSTORE_CACHE", str(folder))
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("npm_config_userconfig", os.devnull)
    return folder / "packages"


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    folder = tmp_path / "wheels"
    folder.mkdir()
    add_wheel(folder, "tea_pot", "1.0", "Requires-Dist: kettle; python_version == '3.12'\n")
    for name, version in (("tea_pot", "2.0"), ("kettle", "1.0"), ("saucer", "1.0")):
        add_wheel(folder, name, version)
    monkeypatch.setenv("PIP_FIND_LINKS", str(folder))
    monkeypatch.setenv("AGENTSTORE_PYTHON_PACKAGES", "Tea-Pot==1.0, saucer")
    return folder


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """Serves @shop/cup, whose install script would leave a file. Yields the paths asked for."""
    asked = []
    manifest = {"name": "@shop/cup", "version": "1.0.0", "scripts": {"postinstall": f"touch {tmp_path}/script-ran"}}
    cup = tarball("package", {"package.json": json.dumps(manifest), "index.js": "exports.size = 7"})

    class Registry(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            listing = {"versions": {"1.0.0": {**manifest, "dist": {"tarball": f"{url}/cup.tgz"}}}}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(cup if self.path == "/cup.tgz" else json.dumps(listing).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Registry) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("npm_config_registry", url)
        monkeypatch.setenv("AGENTSTORE_NODE_PACKAGES", "@shop/cup@1.0.0")
        yield asked
        server.shutdown()


async def shell(script, files):
    return await Bubblewrap().run(Command(("sh", "-c", script)), {path: text.encode() for path, text in files.items()})


async def test_a_delivery_gets_the_operators_version_of_only_what_it_names(wheels, cache, tmp_path):
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    add_wheel(elsewhere, "kettle", "9.0")
    files = {"requirements.txt": f"--find-links {elsewhere}\n{elsewhere}/kettle-9.0-py3-none-any.whl\ntea.pot==2.0\n"}
    script = (
        "python -c 'import tea_pot, kettle; print(tea_pot.VERSION, kettle.VERSION)'"
        "&& ! python -c 'import saucer' && ! touch /opt/packages/python/mine"
    )
    results = await asyncio.gather(*(shell(script, files) for _ in range(3)))
    assert [(result.passed, result.stdout) for result in results] == [(True, b"1.0 1.0\n")] * 3
    assert sorted(path.suffix for path in cache.iterdir() if path.is_dir()) == [".set"]

    wheels.rename(tmp_path / "gone")
    assert (await shell(script, files)).passed


async def test_node_packages_can_be_required_and_imported_and_run_no_script(registry, tmp_path):
    files = {
        "package.json": json.dumps({"dependencies": {"@shop/cup": "file:../cup", "mug": "1"}}),
        ".npmrc": "ignore-scripts=false",
        "lib/a.mjs": "import { size } from '@shop/cup'; console.log(size)",
    }
    result = await shell("""node -p 'require("@shop/cup").size' && node lib/a.mjs && ! touch /node_modules/a""", files)
    assert (result.passed, result.stdout) == (True, b"7\n7\n")
    assert set(registry) == {"/@shop%2fcup", "/cup.tgz"}
    assert not (tmp_path / "script-ran").exists()


async def test_a_package_off_the_list_fails_only_the_commands_that_need_it(wheels, cache):
    files = {"requirements.txt": "kettle>=1\npytest\nsqlite3\n"}
    unrelated = await shell("echo fine", files)
    assert (unrelated.passed, unrelated.report()) == (True, "fine")
    report = (await shell("python -c 'import kettle' 2>&1 || { echo score: 2; false; }", files)).report()
    assert report.startswith(
        "[requirements.txt asks for what is not allowed here, and so is not installed: kettle. "
        "The allowed packages are: saucer, tea-pot.]\n"
    )
    assert (report.endswith("\nscore: 2"), cache.exists()) == (True, False)


async def test_a_package_with_no_wheel_is_not_built(wheels, cache, tmp_path, monkeypatch):
    setup = f"open({str(tmp_path / 'script-ran')!r}, 'w')"
    (wheels / "urn-1.0.tar.gz").write_bytes(tarball("urn-1.0", {"setup.py": setup}))
    monkeypatch.setenv("AGENTSTORE_PYTHON_PACKAGES", "urn")
    with pytest.raises(Unavailable, match="Could not install urn") as failure:
        await shell("true", {"requirements.txt": "urn"})
    assert "No matching distribution found for urn" in failure.value.cause
    assert not (tmp_path / "script-ran").exists()
    assert [path for path in cache.iterdir() if path.is_dir()] == []


@pytest.mark.parametrize(("limit", "cause"), [("MAX_SET_BYTES", "-1 bytes"), ("INSTALL_TIMEOUT_S", "-1 s")])
def test_an_install_is_bounded(wheels, cache, monkeypatch, limit, cause):
    monkeypatch.setattr(installing, limit, -1)
    with pytest.raises(packages.InstallFailed) as failure:
        packages.installed(packages.PYTHON, ["saucer"])
    assert failure.value.cause == f"it took more than {cause}."
    assert [path for path in cache.iterdir() if path.is_dir()] == []


def test_the_set_unused_for_longest_leaves_a_full_cache(wheels, cache):
    older = [cache / f"python-{age}.set" for age in range(installing.MAX_SETS)]
    for used_at, folder in enumerate(older):
        folder.mkdir(parents=True)
        os.utime(folder, (used_at, used_at))
    newest = packages.installed(packages.PYTHON, ["saucer"])
    assert {path for path in cache.iterdir() if path.is_dir()} == {*older[1:], newest}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_requirements_are_read_however_they_were_saved(encoding):
    text = "Flask_Login[x] >= 1\r\n\r\n  rich==1 \\\r\n  --hash=sha256:00\r\n# a\r\nzope.event; os_name=='a'\r\n-e ."
    assert packages.PYTHON.read(text.encode(encoding)) == ["flask-login", "rich", "zope-event", "-e ."]


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        (b"{", "package.json is not JSON"),
        (b"\xff\xfe\xfd", "package.json is not JSON"),
        (b"[]", "package.json must be an object"),
        (b'{"dependencies": ["a"]}', "package.json must be an object"),
        (b'{"devDependencies": {"a\\u0000": "1"}}', "not installed: a\ufffd. Use only the standard library."),
    ],
)
def test_a_bad_package_json_is_explained(manifest, said):
    assert said in packages.shortfall({"package.json": manifest})


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        *(("AGENTSTORE_PYTHON_PACKAGES", each) for each in ("--pre", "a>=1", "./a", "a.whl", "a==1 A==2")),
        *(("AGENTSTORE_NODE_PACKAGES", each) for each in ("-g", "user/repo", "a@file:b", "a@^1.0.0", "a.tgz")),
    ],
)
def test_a_malformed_list_is_refused_before_any_run(monkeypatch, setting, value):
    monkeypatch.setenv(setting, value)
    for start in (require_sandbox, Bubblewrap):
        with pytest.raises(BadInput, match=setting):
            start()


def test_the_offer_names_what_is_allowed(monkeypatch):
    assert (Bubblewrap().offer.python_packages, Bubblewrap().offer.node_packages) == ((), ())
    monkeypatch.setenv("AGENTSTORE_PYTHON_PACKAGES", "rich\nFlask==3.1.0,")
    monkeypatch.setenv("AGENTSTORE_NODE_PACKAGES", "@a/b@1.2.3 c")
    offer = Bubblewrap().offer
    assert (offer.python_packages, offer.node_packages) == (("flask", "rich"), ("@a/b", "c"))


def test_doctor_says_why_a_list_cannot_be_installed(wheels, monkeypatch):
    monkeypatch.setenv("AGENTSTORE_PYTHON_PACKAGES", "saucer==5")
    with pytest.raises(Unavailable, match=r"AGENTSTORE_PYTHON_PACKAGES cannot be installed: .*found for saucer==5"):
        doctor._packages()
