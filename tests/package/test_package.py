"""Installs fieldmark outside the checkout, as its users do: make test-package"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from support import FIXTURES, REPOSITORY, TINY

BUILD = REPOSITORY / "build/release"

# It uses both SentencePiece and protobuf, which clash unless they are loaded with care.
EXAMPLE = """
import sys
import fieldmark

run = fieldmark.run("demo/creatures", "out", encoder=sys.argv[1], max_per_class=12)
assert len(run.marks) > 0
fieldmark.train("demo/creatures", "net.onnx", train_on="pixels", side=8, epochs=1, max_per_class=12)
fieldmark.explain("demo/creatures", "net.onnx", max_per_class=2)
assert fieldmark.__file__.startswith(sys.prefix)
assert "openvino" not in sys.modules
"""


def call(*command, status=0, cwd=None, **variables):
    """All that the command prints."""
    done = subprocess.run(
        list(map(str, command)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        cwd=cwd,
        env=os.environ | {name: str(value) for name, value in variables.items()},
        check=False,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def packaged(pattern):
    files = list(REPOSITORY.glob(f"dist/{pattern}"))
    assert len(files) == 1, "run `make package` first"
    return files[0]


def install(folder, *arguments):
    """The programs of a new environment. Where pip builds, it does so as the Makefile's ccache expects."""
    call(sys.executable, "-m", "venv", folder / "venv")
    programs = folder / "venv/bin"
    call(programs / "pip", "install", "--no-compile", *arguments, TMPDIR=folder, CCACHE_BASEDIR=folder)
    return programs


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    return install(tmp_path_factory.mktemp("wheel"), packaged("*.whl"))


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """From a commit of the files as they are now, in a repository of its own."""
    repository = tmp_path_factory.mktemp("repository") / "fieldmark.git"
    call("git", "init", "--bare", repository)
    git = ("git", f"--git-dir={repository}", f"--work-tree={REPOSITORY}")
    call(*git, "add", "--all", cwd=REPOSITORY)
    call(*git, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--message=All")
    source = f"git+{repository.as_uri()}"
    return install(tmp_path_factory.mktemp("git"), source, "--config-settings=build-dir=build/release")


@pytest.mark.parametrize("route", ["from_wheel", "from_git"])
def test_the_demo_and_python_run(route, request, tmp_path):
    programs = request.getfixturevalue(route)
    call(programs / "fieldmark", "demo", "-o", "demo", *TINY, cwd=tmp_path)
    assert (BUILD / "bundle/viewer.css").read_text()[-200:] in (tmp_path / "demo/report.html").read_text()
    call(programs / "python", "-c", EXAMPLE, FIXTURES / "tiny-siglip", cwd=tmp_path)


def test_the_wheel_is_typed_and_looks_for_nothing_where_it_was_built(from_wheel):
    [package] = from_wheel.parent.glob("lib/python*/site-packages/fieldmark")
    assert {"py.typed", "_core.pyi", "_options.py"} <= {file.name for file in package.iterdir()}
    [module] = package.glob("_core.*.so")
    assert not re.search("RPATH|RUNPATH", call("readelf", "--dynamic", module))


def test_the_sdist_needs_no_node(tmp_path):
    with tarfile.open(packaged("*.tar.gz")) as archive:
        archive.extractall(tmp_path, filter="data")
    [source] = tmp_path.iterdir()
    call(*configuring(source, tmp_path / "build"), "-DFIELDMARK_PYTHON=OFF")
    assert "esbuild" not in (tmp_path / "build/build.ninja").read_text()


def test_a_library_that_will_not_load_names_its_package(from_wheel, tmp_path):
    [listing] = from_wheel.parent.glob("lib/python*/site-packages/fieldmark/_libraries.json")
    for name in json.loads(listing.read_text())["system"]:
        if name.startswith(("libuchardet.", "libvips-cpp.")):
            (tmp_path / name).touch()
    for command in ([from_wheel / "python", "-c", "import fieldmark"], [from_wheel / "fieldmark", "--help"]):
        message = call(*command, status=1, LD_LIBRARY_PATH=tmp_path)
        assert re.search(r"sudo apt-get install libuchardet0 libvips\d+\w*\n", message), message


def test_another_openvino_names_the_right_one(from_wheel, tmp_path):
    (tmp_path / "openvino").mkdir()
    (tmp_path / "openvino/__init__.py").touch()
    message = call(from_wheel / "python", "-c", "import fieldmark", status=1, PYTHONPATH=tmp_path)
    assert re.search(r"pip install openvino==[\d.]+\n", message), message


def configuring(source, build):
    return "cmake", "-S", source, "-B", build, "-GNinja", f"-DPython_EXECUTABLE={sys.executable}"


def test_cmake_names_every_missing_package_at_once(tmp_path):
    folders = call("pkg-config", "--variable=pc_path", "pkg-config").strip().split(":")
    for file in (file for folder in folders for file in Path(folder).glob("*.pc")):
        if file.stem not in ("uchardet", "vips-cpp"):
            shutil.copy(file, tmp_path)
    hidden = ("-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON")
    message = call(
        *configuring(REPOSITORY, tmp_path / "build"), *hidden, status=1, PKG_CONFIG_LIBDIR=tmp_path
    )
    assert "sudo apt-get install libfmt-dev libuchardet-dev libvips-dev libcli11-dev\n" in message


def test_an_outside_program_links_the_installed_library(data, tmp_path):
    prefix, build = tmp_path / "prefix", tmp_path / "build"
    call("cmake", "--install", BUILD, "--prefix", prefix)
    assert call(prefix / "bin/fieldmark", "--version").startswith("fieldmark ")

    source = shutil.copytree(Path(__file__).with_name("consumer"), tmp_path / "consumer")
    call("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert str(REPOSITORY / "src") not in call("cmake", "--build", build, "--verbose")
    printed = call(build / "marks", data, tmp_path / "out", FIXTURES / "tiny-siglip")
    assert [line.split(":")[0] for line in printed.splitlines()] == ['"a"', '"b"', '"c"']
