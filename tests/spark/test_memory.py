import socket

from crawlrank.spark import memory


def test_worker_keeps_freed_memory_only_while_a_task_is_waiting(monkeypatch):
    released = []
    monkeypatch.setattr(memory, "release_freed_memory", lambda: released.append(True))
    monkeypatch.setattr(memory, "_IDLE_SECONDS", 0)
    jvm, worker = socket.socketpair()
    with jvm, worker:
        jvm.sendall(b"task")
        memory.release_if_idle(worker)
        assert (released, worker.recv(4)) == ([], b"task")
        memory.release_if_idle(worker)
        assert released == [True]
