"""Makes the wheel: for pip, with a library built from this checkout; as a program, with one that is given."""

from __future__ import annotations

import argparse
import base64
import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

_HERE = Path(__file__).resolve().parent
_ROOT = _HERE.parent.parent

# PyPI refuses a package that has the first classifier.
_METADATA = """\
Metadata-Version: 2.1
Name: gjc
Version: {version}
Summary: Crash-safe coordination of processes that share a directory
Requires-Python: >=3.9
Classifier: Private :: Do Not Upload
Classifier: Typing :: Typed
Description-Content-Type: text/markdown

{readme}"""
_WHEEL = "Wheel-Version: 1.0\nGenerator: libgjc\nRoot-Is-Purelib: false\n"


class UnsupportedOperation(Exception):
    """The name by which a back end says that it makes no source archive."""


def _version() -> str:
    header = _ROOT / "include" / "gjc" / "base.h"
    if not header.exists():
        sys.exit("gjc can only be built inside a checkout of libgjc")
    version: str = re.findall(r'#define GJC_VERSION "(.+)"', header.read_text(encoding="utf-8"))[0]
    return version


def _library_name(platform: str) -> str:
    if platform.startswith(("win", "mingw")):
        return "gjc.dll"
    return "libgjc.dylib" if platform.startswith("macosx") else "libgjc.so"


def _record(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    quoted = name.replace('"', '""')
    return f'"{quoted}",sha256={digest},{len(content)}\n'


def write_wheel(directory: Path, library: Path, platform: str, notices: Sequence[Path] = ()) -> Path:
    """`platform` may be several tags with dots between them. The same inputs give the same bytes."""
    version = _version()
    info = f"gjc-{version}.dist-info"
    sources = sorted([*_HERE.glob("gjc/**/*.py"), _HERE / "gjc" / "py.typed"])
    files = {source.relative_to(_HERE).as_posix(): source.read_bytes() for source in sources}
    files[f"gjc/{_library_name(platform)}"] = library.read_bytes()
    for notice in notices:
        if files.setdefault(f"{info}/licenses/{notice.name}", notice.read_bytes()) != notice.read_bytes():
            sys.exit(f"two notices are named {notice.name}")
    readme = (_HERE / "README.md").read_text(encoding="utf-8")
    files[f"{info}/METADATA"] = _METADATA.format(version=version, readme=readme).encode()
    files[f"{info}/WHEEL"] = (_WHEEL + "".join(f"Tag: py3-none-{tag}\n" for tag in platform.split("."))).encode()
    files[f"{info}/RECORD"] = ("".join(_record(*file) for file in files.items()) + f"{info}/RECORD,,\n").encode()

    directory.mkdir(parents=True, exist_ok=True)
    wheel = directory / f"gjc-{version}-py3-none-{platform}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel


def _build_library(directory: str, name: str) -> Path:
    if not shutil.which("cmake"):
        sys.exit("building gjc from source needs CMake, a C compiler and the packages in docs/installing.md")
    options = ["-DCMAKE_BUILD_TYPE=Release", "-DBUILD_TESTING=OFF", "-DGJC_BUILD_EXAMPLES=OFF", "-DGJC_INSTALL=OFF"]
    subprocess.run(["cmake", "-S", str(_ROOT), "-B", directory, *options], check=True)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(os.cpu_count() or 1)
    subprocess.run(["cmake", "--build", directory, "--target", "gjc", "--parallel", jobs], check=True)
    return Path(directory, "bin" if name.endswith(".dll") else "lib", name)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """pip calls this."""
    _version()
    with tempfile.TemporaryDirectory(prefix="gjc-build-") as scratch:
        platform = re.sub(r"[-.]", "_", sysconfig.get_platform())
        return write_wheel(Path(wheel_directory), _build_library(scratch, _library_name(platform)), platform).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    raise UnsupportedOperation("gjc is built from a checkout of libgjc, and has no source archive of its own")


def main() -> None:
    parser = argparse.ArgumentParser(description="Makes the wheel around a library, and prints its path.")
    parser.add_argument("--library", type=Path, required=True, help="the shared library to carry")
    parser.add_argument("--platform", required=True, help="its tag, such as manylinux_2_28_x86_64")
    parser.add_argument("--notice", type=Path, action="append", default=[], help="a licence of what it contains")
    parser.add_argument("directory", type=Path)
    arguments = parser.parse_args()
    print(write_wheel(arguments.directory, arguments.library, arguments.platform, arguments.notice))


if __name__ == "__main__":
    main()
