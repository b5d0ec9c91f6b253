"""One writer for each stage, and one at a time for the manifest."""

import contextlib
import fcntl
import json
import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator

from crawlrank.corpus.folder import Folder
from crawlrank.errors import CrawlrankError

LOCKS = "_locks"
LEASE_SECONDS = 120
"""On object storage, a lock that has not been renewed for this long is taken for a dead writer's."""

_SETTLE_SECONDS = 0.2


class LockedError(CrawlrankError):
    """Another writer holds the lock."""


@contextlib.contextmanager
def locked(root: Folder, name: str, *, wait: bool = False) -> Iterator[None]:
    """Hold a lock. If a live writer has it, refuse or wait."""
    hold = _file_lock if root.is_local else _lease
    with contextlib.ExitStack() as stack:
        while not stack.enter_context(hold(root / LOCKS, name)):
            stack.close()
            if not wait:
                raise LockedError(f"Another crawlrank is writing `{name}` in {root}: wait until it has finished.")
            time.sleep(0.05)
        yield


@contextlib.contextmanager
def _file_lock(folder: Folder, name: str) -> Iterator[bool]:
    """The system lets go of this lock when its process ends, however that happens."""
    folder.make()
    with open(folder.path(name), "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            held = False
        else:
            held = True
        yield held


@contextlib.contextmanager
def _lease(folder: Folder, name: str) -> Iterator[bool]:
    """Write a claim, look whether it still stands, and renew it in the background."""
    if _is_claimed(folder, name):
        yield False
        return
    claim = json.dumps({"host": socket.gethostname(), "pid": os.getpid(), "token": secrets.token_hex(8)}).encode()
    folder.replace(name, claim)
    time.sleep(_SETTLE_SECONDS)
    if _claim(folder, name) != claim:
        yield False
        return
    released = threading.Event()

    def renew() -> None:
        while not released.wait(LEASE_SECONDS / 4):
            with contextlib.suppress(OSError):
                folder.replace(name, claim)

    renewer = threading.Thread(target=renew, daemon=True)
    renewer.start()
    try:
        yield True
    finally:
        released.set()
        renewer.join()
        folder.delete(name)


def _claim(folder: Folder, name: str) -> bytes | None:
    try:
        return folder.read(name)
    except FileNotFoundError:
        return None


def _is_claimed(folder: Folder, name: str) -> bool:
    claim, renewed = _claim(folder, name), folder.info(name).mtime
    if not claim or not renewed or time.time() - renewed.timestamp() > LEASE_SECONDS:
        return False
    owner = json.loads(claim)
    if owner["host"] == socket.gethostname():
        try:
            os.kill(owner["pid"], 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return True
