"""When an iterated ranking stops, and what it reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Stopping:
    """Stop once a round changes the scores by no more than `tolerance`, or after `max_rounds`."""

    tolerance: float = 1e-8
    max_rounds: int = 500


DEFAULT_STOPPING = Stopping()


@dataclass(frozen=True)
class Progress:
    """How far an iteration has come. The residual is the change that its last round made."""

    stopping: Stopping
    rounds: int = 0
    residual: float = float("inf")

    @property
    def converged(self) -> bool:
        return self.residual <= self.stopping.tolerance

    @property
    def finished(self) -> bool:
        return self.converged or self.rounds >= self.stopping.max_rounds

    def after(self, residual: float) -> "Progress":
        """Count one more round."""
        return Progress(self.stopping, self.rounds + 1, float(residual))
