"""The little of the ZIP format that zipfile does not offer."""

import struct
import zipfile
import zlib
from typing import IO

# zipfile refuses features that it lacks with a RuntimeError.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, struct.error, UnicodeDecodeError)

_LOCAL_HEADER = struct.Struct("<26xHH")


def data_offset(file: IO[bytes], info: zipfile.ZipInfo) -> int:
    """Return where an entry's bytes start, so that a stored one can be read in ranges like any file."""
    file.seek(info.header_offset)
    name_size, extra_size = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    return int(info.header_offset + _LOCAL_HEADER.size + name_size + extra_size)
