"""When the driver and the workers keep the memory that they have freed, and when they give it back."""

import atexit
import ctypes
import gc
import select
import socket

ALLOCATOR_VARIABLES = {
    "MIMALLOC_PURGE_DELAY": "30000",
    "MIMALLOC_ALLOW_THP": "0",
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
}
"""A busy worker frees large buffers and soon needs as much again. With these, Arrow's and glibc's allocators keep that
memory. By default they hand it back to the system, which has to clear it before its next use."""

_IDLE_SECONDS = 0.5
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_rarely() -> None:
    """Imports and tasks make many objects and few cycles. Nor is it worth looking for cycles as the process ends."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def release_freed_memory() -> None:
    """Hand back what both allocators keep. Neither can reuse what the other has freed."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    # Only glibc has this function.
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


def release_if_idle(tasks: socket.socket) -> None:
    """Wait a moment for a worker's next task. If none comes, the driver is at work, and may need the memory."""
    if not select.select([tasks], [], [], _IDLE_SECONDS)[0]:
        release_freed_memory()
