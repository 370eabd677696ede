#!/usr/bin/python3
"""Runs a strong- or weak-scaling study of breccia-perf under mpirun or srun, and gives a table and a plot.

Other arguments go to breccia-perf, such as --passes 3 or --smoother ilu0.
"""

import argparse
import json
import math
import re
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

Row = dict[str, Any]

COLUMNS = {
    "ranks": "d",
    "update_ms": ".2f",
    "solve_ms": ".2f",
    "ms": ".2f",
    "first_ms": ".1f",
    "iterations": ".2f",
    "speed_up": ".2f",
    "efficiency": ".0%",
    "streaming_speed_up": ".2f",
    "exchanges": ".0f",
    "messages": ".0f",
    "kilobytes": ".0f",
    "collectives": ".0f",
}


def grown(case: str, ranks: int) -> str:
    """The generated flood with `ranks` times the area, as near to the same shape as its factors allow."""
    grid = re.fullmatch(r"(\d+)x(\d+)x(\d+)", case)
    if not grid:
        sys.exit(f"weak scaling needs a generated flood such as 60x220x20, not {case}")
    across = max(factor for factor in range(1, math.isqrt(ranks) + 1) if ranks % factor == 0)
    return f"{int(grid[1]) * (ranks // across)}x{int(grid[2]) * across}x{grid[3]}"


def measure(arguments: argparse.Namespace, ranks: int, extra: list[str]) -> Row:
    case = grown(arguments.case, ranks) if arguments.weak else arguments.case
    command = [*shlex.split(arguments.launcher), "-n", str(ranks), str(arguments.program), case]
    command += ["--json", "--solvers", "breccia", "--tolerance", arguments.tolerance, *extra]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{shlex.join(command)} ended with status {done.returncode}")
    report = json.loads(done.stdout)
    traffic = report.get("traffic", [dict.fromkeys(["exchanges", "messages", "kilobytes", "collectives"], 0)])
    streaming = max(stream["gb_per_second"] for stream in report["streams"])
    return {**report["setup"][0], **traffic[0], **report["systems"][0], "gb_per_second": streaming}


def compare(row: Row, base: Row, weak: bool) -> None:
    """Adds the figures that are relative to the first run. In weak scaling the speed-up counts the extra work."""
    growth = row["ranks"] / base["ranks"]
    row["speed_up"] = base["ms"] / row["ms"] * (growth if weak else 1)
    row["efficiency"] = row["speed_up"] / growth
    row["streaming_speed_up"] = row["gb_per_second"] / base["gb_per_second"]


def plot(rows: list[Row], title: str, path: Path) -> None:
    import matplotlib.pyplot as plt  # only here, since compute nodes often lack it

    plt.rcParams["svg.fonttype"] = "none"
    figure, (times, iterations, efficiency) = plt.subplots(1, 3, figsize=(11, 3.4), layout="constrained")
    ranks = [row["ranks"] for row in rows]
    for key, label in [("ms", "in all"), ("update_ms", "set-up"), ("solve_ms", "solve")]:
        times.plot(ranks, [row[key] for row in rows], "o-", label=label)
    times.set(ylabel="ms per system", yscale="log")
    iterations.plot(ranks, [row["iterations"] for row in rows], "o-")
    iterations.set(ylabel="iterations", ylim=(0, 1.2 * max(row["iterations"] for row in rows)))
    efficiency.plot(ranks, [row["efficiency"] for row in rows], "o-", label="breccia")
    streaming = [row["streaming_speed_up"] * ranks[0] / row["ranks"] for row in rows]
    efficiency.plot(ranks, streaming, "o--", color="0.5", label="streaming")
    efficiency.set(ylabel="efficiency", ylim=(0, None))
    for axes in (times, iterations, efficiency):
        axes.set(xscale="log", xlabel="ranks")
        axes.set_xticks(ranks, ranks)
        axes.set_xticks([], minor=True)
    times.legend()
    efficiency.legend()
    figure.suptitle(title)
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("case", help="as for breccia-perf; or the .json of an earlier study, to show it again")
    parser.add_argument("--ranks", default="1,2,4,8,16", help="default: %(default)s")
    parser.add_argument("--weak", action="store_true", help="the case is one rank's share")
    parser.add_argument("--tolerance", default="5e-3", help="default: %(default)s")
    parser.add_argument("--launcher", default="mpirun", help="with its options, such as 'srun --gpus-per-task=1'")
    parser.add_argument("--program", type=Path, default=Path(__file__).resolve().parents[1] / "build/bin/breccia-perf")
    parser.add_argument("-o", "--output", default="scaling", help="writes OUTPUT.json and OUTPUT.svg")
    parser.add_argument("--no-plot", action="store_true")
    arguments, extra = parser.parse_known_args()

    if arguments.case.endswith(".json"):
        study = json.loads(Path(arguments.case).read_text())
    else:
        rows = [measure(arguments, int(ranks), extra) for ranks in arguments.ranks.split(",")]
        for row in rows:
            compare(row, rows[0], arguments.weak)
        kind = "Weak" if arguments.weak else "Strong"
        title = f"{kind} scaling of {rows[0]['case']} at {arguments.tolerance}, {rows[0]['backend']}"
        study = {"title": title, "rows": rows}
        Path(arguments.output + ".json").write_text(json.dumps(study, indent=2) + "\n")

    print(study["title"], "  ".join(key.rjust(8) for key in COLUMNS), sep="\n")
    for row in study["rows"]:
        print("  ".join(format(row[key], form).rjust(max(len(key), 8)) for key, form in COLUMNS.items()))
    if not arguments.no_plot:
        plot(study["rows"], study["title"], Path(arguments.output + ".svg"))


if __name__ == "__main__":
    main()
