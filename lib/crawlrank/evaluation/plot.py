"""The precision-recall curve as a picture."""

from pathlib import Path

from matplotlib.figure import Figure

from crawlrank.evaluation.measures import Quality


def draw_curve(quality: Quality, name: str, out: Path) -> None:
    """Write the curve in the format that the file's ending names."""
    figure = Figure(figsize=(6, 4), dpi=150, layout="constrained")
    axes = figure.subplots()
    axes.plot(list(quality.curve), list(quality.curve.values()), marker="o", clip_on=False)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Interpolated precision")
    axes.set_title(f"{name}: MAP {quality.measures['MAP']:.3f} over {quality.topics:,} topics")
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    figure.savefig(out)
