"""Figures of stiffness and sensitivity studies."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..results.display import axis_label, display_unit, in_a_sentence, title_of
from ..results.stiffness import Stiffness
from ..results.stiffness_parts import Variation
from ..studies.sensitivity import CONFIDENCE, Sensitivity
from .canvas import COLOURS, GREY, colour, legend, literal, panels
from .styles import SHAPES


def _use_log_time(axes: list[Any], study: Stiffness) -> None:
    """A launch does its fastest work in the first thousandth of the run."""
    time, rate = study.diagnosis.time, abs(study.diagnosis.eigenvalues[:, 0])
    early = time < 0.01 * time[-1]
    late = rate[time > 0.1 * time[-1]]
    launch = early.sum() > 2 and rate[early].max() > 10 * late.max()
    for panel in axes:
        panel.set_xlabel("Time (s)")
        if launch:
            panel.set(xscale="log", xlim=(max(time[1], 1e-7 * time[-1]), time[-1]))


def _draw_eigenvalues(panel: Any, study: Stiffness) -> None:
    time, eigenvalues = study.diagnosis.time, study.diagnosis.eigenvalues
    # Slower than this is rounding, or does nothing within the run.
    floor = np.maximum(1e-7 * abs(eigenvalues).max(axis=1, keepdims=True), 0.1 / time[-1])
    decay, growth, ringing = (
        np.where(rate > floor, rate, np.nan)
        for rate in (-eigenvalues.real, eigenvalues.real, -np.sort(-eigenvalues.imag))
    )
    families: dict[str, Any] = {
        "fastest decay": (decay[:, :1], {"color": COLOURS[0]}),
        "other decay": (decay[:, 1:], {"color": COLOURS[6], "linewidth": 0.8, "zorder": 1.9}),
        "oscillation": (ringing, {"color": COLOURS[2], "linewidth": 1, "linestyle": "--"}),
    }
    for label, (rates, style) in families.items():
        if np.isfinite(rates).any():
            panel.plot(time, rates, **style)[0].set_label(label)
    for i, (start, end) in enumerate(study.diagnosis.unstable):
        during = (time >= start) & (time <= end)
        panel.plot(
            time[during], growth[during, -1], color=COLOURS[1], label=None if i else "growth"
        )
        panel.axvspan(start, end, color=COLOURS[1], alpha=0.1, linewidth=0)
    parts = "|Re λ|, |Im λ|" if np.isfinite(ringing).any() else "|Re λ|"
    panel.set(yscale="log", ylabel=f"{parts} (1/s)", title="Eigenvalues of the Jacobian")


def _draw_steps(panel: Any, study: Stiffness, shades: dict[str, str]) -> None:
    for method, times in study.step_times.items():
        cut_short = " (out of budget)" if times[-1] < 0.99 * study.diagnosis.time[-1] else ""
        panel.plot(
            times[1:],
            np.diff(times),
            ".",
            markersize=4,
            color=shades[method],
            label=literal(method) + cut_short,
            rasterized=True,
        )
    diagnosis = study.diagnosis
    limit = 1 / np.maximum(diagnosis.forced_rate("RK45"), 1e-300)
    panel.plot(
        diagnosis.time,
        np.where(limit < diagnosis.time[-1], limit, np.nan),
        color=GREY,
        linewidth=1,
        label="RK45's stability limit",
    )
    panel.set(yscale="log", ylabel="Step size (s)", title="Steps at rtol 1e-6")


def _draw_work(panel: Any, study: Stiffness, error: str, shades: dict[str, str]) -> None:
    for i, (method, shade) in enumerate(shades.items()):
        done = [trial for trial in study.trials if trial.method == method and trial.finished]
        x = [max(getattr(trial, error), 1e-16) for trial in done]
        y = [trial.seconds for trial in done]
        label = literal(method) + ("" if done else " (out of budget)")
        panel.plot(
            x,
            y,
            marker=SHAPES[i % len(SHAPES)],
            markersize=4,
            linewidth=1,
            color=shade,
            label=label,
        )
    panel.set(xscale="log", yscale="log", ylabel="Wall time (s)")


def _draw_variation(axes: list[Any], varied: Variation, shades: dict[str, str]) -> None:
    values = varied.values * display_unit(varied.key).per_si
    for i, method in enumerate(varied.methods):
        for panel, cost in zip(axes, (varied.steps, varied.seconds), strict=True):
            panel.plot(
                values,
                cost[:, i],
                marker=SHAPES[i % len(SHAPES)],
                markersize=4,
                linewidth=1,
                color=shades[method],
            )
    forced = varied.forced_steps
    axes[0].plot(
        values, forced, "--", color="black", linewidth=1, label="forced on RK45 by stability"
    )
    evenly = np.allclose(np.diff(varied.values, 2), 0, atol=1e-9 * abs(varied.values).max())
    for panel, label in zip(axes, ("Steps", "Wall time (s)"), strict=True):
        panel.set(
            xscale="linear" if evenly else "log",
            yscale="log",
            xlabel=axis_label(varied.key),
            ylabel=label,
        )


def plot_stiffness(study: Stiffness, *, title: str | None = None) -> Figure:
    """Eigenvalues, step sizes against the explicit limit, and work-precision."""
    figure, axes = panels(6 if study.variation else 4)
    shades = {
        method: colour(i) for i, method in enumerate(dict.fromkeys(t.method for t in study.trials))
    }
    _draw_eigenvalues(axes[0], study)
    _draw_steps(axes[1], study, shades)
    _use_log_time(axes[:2], study)
    _draw_work(axes[2], study, "error", shades)
    _draw_work(axes[3], study, "force_error", shades)
    axes[2].axvline(study.accuracy, color=GREY, linestyle=":", label="accuracy asked for")
    axes[2].set(xlabel="Relative error in the states", title="Work-precision: states")
    axes[3].set(xlabel="Relative error in the tire force", title="Work-precision: force")
    if study.variation:
        _draw_variation(axes[4:], study.variation, shades)
    for panel in (*axes[:2], *axes[4:]):
        legend(panel)
    figure.legend(
        *axes[2].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    verdict, _, evidence = study.diagnosis.verdict.partition(". ")
    figure.set_figheight(figure.get_figheight() + 0.9)
    figure.set_title(" – ".join(filter(None, (title, verdict))), [evidence])
    return figure


def plot_sensitivity(study: Sensitivity) -> Figure:
    """First-order and total indices as bars, the most important on top."""
    figure, [panel] = panels(1)
    figure.set_figheight(1.6 + 0.55 * len(study.indices))
    rows = np.arange(len(study.indices))
    for i, (part, label) in enumerate((("total", "total"), ("first_order", "first order"))):
        values = np.array([getattr(index, part) for index in study.indices.values()])
        ends = np.array([getattr(index, f"{part}_interval") for index in study.indices.values()]).T
        panel.barh(
            rows + 0.36 * (i - 0.5),
            values,
            0.34,
            xerr=abs(ends - values),
            color=colour(i),
            label=label,
            capsize=2,
        )
    panel.set_yticks(rows, [literal(title_of(key)) for key in study.indices])
    panel.invert_yaxis()
    panel.set_xlabel(f"Share of the variance, with {CONFIDENCE:.0%} intervals")
    legend(panel)
    leader = max(study.indices, key=lambda key: study.indices[key].total)
    lost = f", of which {study.missing:,} had no value and are left out" if study.missing else ""
    figure.set_title(
        f"{title_of(study.metric)} moves most with {in_a_sentence(leader)}",
        [f"Sobol indices from {study.cases:,} cases{lost}"],
    )
    return figure
