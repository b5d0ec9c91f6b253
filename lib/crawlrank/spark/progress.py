"""How a run tells what it is doing."""


class Progress:
    """Tells nobody. Stages that run at once call it from their own threads."""

    def started(self, stage: str) -> None:
        """A stage begins to be built."""

    def read(self, done: int, total: int) -> None:
        """So many bytes of the archives have been read."""

    def finished(self, stage: str, seconds: float) -> None:
        """A stage has been built."""
