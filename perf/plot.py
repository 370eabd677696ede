#!/usr/bin/python3
"""Draws the milliseconds per system in the JSON of breccia-perf, a panel for each file."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

Row = dict[str, Any]


def draw(axes: Any, report: dict[str, list[Row]]) -> None:
    """For each case and tolerance: breccia's time, its floor, and its fastest rival."""
    rows = [row for row in report["systems"] if row["ms"] is not None]
    ours = [row for row in rows if row["solver"] == "breccia"]
    for y, row in enumerate(ours):
        rivals = [
            other["ms"]
            for other in rows
            if (other["case"], other["tolerance"]) == (row["case"], row["tolerance"])
            and other["solver"] not in ("breccia", "ilu0")
        ]
        bars = [("floor", row["floor_ms"], "0.75"), ("breccia", row["ms"], "C0")]
        if rivals:
            bars.append(("fastest rival in the run", min(rivals), "C1"))
        for place, (name, ms, colour) in enumerate(bars):
            bar = axes.barh(y + 0.28 * (place - 1), ms, height=0.26, color=colour, label=name if y == 0 else None)
            axes.bar_label(bar, [f"{ms:,.0f}" if ms >= 100 else f"{ms:.3g}"], padding=2, fontsize=8)

    setup = report["setup"][0]
    threads = "" if setup["backend"] == "Cuda" else f", threads: {setup['threads']}"
    axes.set(title=f"{setup['backend']}{threads}", xscale="log", xlabel="ms per system")
    axes.set_yticks(range(len(ours)), [f"{Path(row['case']).stem}, {row['tolerance']:.0e}" for row in ours])
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.legend(fontsize=8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the picture, such as plot.svg")
    arguments = parser.parse_args()

    plt.rcParams["svg.fonttype"] = "none"
    count = len(arguments.reports)
    figure, panels = plt.subplots(1, count, figsize=(5.5 * count, 4), squeeze=False, layout="constrained")
    for axes, path in zip(panels[0], arguments.reports):
        draw(axes, json.loads(path.read_text()))
    figure.savefig(arguments.output)


if __name__ == "__main__":
    main()
