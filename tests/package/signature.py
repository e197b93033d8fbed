"""Checks that a Mach-O file has a signature, and that no byte has changed since. Usage: signature.py FILE"""

import hashlib
import io
import struct
import sys
from functools import partial
from pathlib import Path

LC_CODE_SIGNATURE = 0x1D
CODE_DIRECTORY = 0xFADE0C02
SHA256 = 2


def signature_offset(image: bytes) -> int:
    at = 32
    for _ in range(struct.unpack_from("<I", image, 16)[0]):
        command, size, offset = struct.unpack_from("<3I", image, at)
        if command == LC_CODE_SIGNATURE:
            return int(offset)
        at += size
    sys.exit(f"{sys.argv[1]} has no signature")


def main() -> None:
    image = Path(sys.argv[1]).read_bytes()
    start = signature_offset(image)
    directory = start + struct.unpack_from(">I", image, start + 16)[0]
    magic, hashes, count, end, kind, page_bits = struct.unpack_from(">I12xI8x2IxBxB", image, directory)
    pages = list(iter(partial(io.BytesIO(image[:end]).read, 2**page_bits), b""))
    expected = b"".join(hashlib.sha256(page).digest() for page in pages)
    is_whole = (magic, kind, end, count) == (CODE_DIRECTORY, SHA256, start, len(pages))
    if not is_whole or not image.startswith(expected, directory + hashes):
        sys.exit(f"{sys.argv[1]} does not match its signature")


main()
