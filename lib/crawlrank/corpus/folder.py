"""A folder on any storage that pyarrow reaches."""

import contextlib
import os
import secrets
from dataclasses import dataclass

import pyarrow as pa
from pyarrow import fs

from crawlrank.storage import public, resolve


@dataclass(frozen=True)
class Folder:
    """Holds only its location, so that an executor reaches it with its own credentials."""

    root: str
    below: tuple[str, ...] = ()

    @classmethod
    def at(cls, location: str) -> "Folder":
        filesystem, path = resolve(location)
        return cls(os.path.abspath(path) if isinstance(filesystem, fs.LocalFileSystem) else location)

    def __truediv__(self, name: str) -> "Folder":
        return Folder(self.root, (*self.below, name))

    def __str__(self) -> str:
        return "/".join((public(self.root).rstrip("/"), *self.below))

    @property
    def filesystem(self) -> fs.FileSystem:
        return resolve(self.root)[0]

    @property
    def is_local(self) -> bool:
        return isinstance(self.filesystem, fs.LocalFileSystem)

    def path(self, *names: str) -> str:
        """Give the path of the folder, or of something in it, within `filesystem`."""
        return "/".join((resolve(self.root)[1].rstrip("/"), *self.below, *names))

    def info(self, *names: str) -> fs.FileInfo:
        return self.filesystem.get_file_info(self.path(*names))

    def has(self, name: str) -> bool:
        return bool(self.info(name).type != fs.FileType.NotFound)

    def names(self) -> list[str]:
        listed = self.filesystem.get_file_info(fs.FileSelector(self.path(), allow_not_found=True))
        return sorted(entry.base_name for entry in listed)

    def read(self, name: str) -> bytes:
        with self.filesystem.open_input_file(self.path(name)) as file:
            return bytes(file.read())

    def make(self) -> None:
        """Create the folder. Object stores have none: there a file's name is enough."""
        if self.filesystem.type_name not in ("s3", "gcs"):
            self.filesystem.create_dir(self.path())

    def create(self, name: str) -> pa.NativeFile:
        self.make()
        return self.filesystem.open_output_stream(self.path(name), compression=None)

    def replace(self, name: str, data: bytes) -> None:
        """Write a small file, so that a reader finds either the old one or the new one."""
        draft = f".{name}.{secrets.token_hex(4)}" if self.is_local else name
        try:
            with self.create(draft) as file:
                file.write(data)
            if draft != name:
                self.flush(draft)
                os.replace(self.path(draft), self.path(name))
        finally:
            if draft != name:
                self.delete(draft)

    def flush(self, name: str) -> None:
        """Get a local file onto the disk before anything names it, so that a power cut cannot leave it empty."""
        with open(self.path(name), "rb") as file:
            os.fsync(file.fileno())

    def delete(self, name: str) -> None:
        """Delete a file or a whole folder, if it is there."""
        with contextlib.suppress(FileNotFoundError):
            kind = self.info(name).type
            if kind == fs.FileType.Directory:
                self.filesystem.delete_dir(self.path(name))
            elif kind == fs.FileType.File:
                self.filesystem.delete_file(self.path(name))
