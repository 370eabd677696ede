#!/usr/bin/python3
"""Times each method and preconditioner through C++, C and the command line, and prints a Markdown table.

C++ and C give milliseconds per system of a generated waterflood, as breccia-perf does. The command line gives those of
`breccia solve` on the first system's Matrix Market file, from start to exit. A dash is a solve that failed.
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path

FEATURES: dict[str, list[str]] = {
    "Defaults": [],
    "CPR with ILU0": ["--smoother", "ilu0"],
    "CPR in double": ["--precision", "full"],
    "CPR, BiCGStab": ["--method", "bicgstab"],
    "ILU0": ["--precond", "ilu0"],
    "DILU": ["--precond", "dilu"],
    "Jacobi": ["--precond", "jacobi"],
}
DIRECT_CELLS = 20_000  # the most that the direct method is timed on


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        raise SystemExit(done.stderr)
    return done


def figure(milliseconds: float | None) -> str:
    return "-" if milliseconds is None else f"{float(f'{milliseconds:.3g}'):,g}"


def time_grid(programs: Path, grid: str, flood: list[str], tolerance: str, passes: int, folder: Path) -> None:
    def library(solvers: str, options: list[str]) -> list[str]:
        done = run(programs / "breccia-perf", grid, "--json", "--solvers", solvers, "--tolerance", tolerance,
                   "--passes", str(passes), "--max-iterations", "10000", *flood, *options)
        return [figure(row["ms"]) for row in json.loads(done.stdout)["systems"]]

    def command_line(options: list[str]) -> str:
        times = []
        for _ in range(passes):
            start = time.perf_counter()
            if run(programs / "breccia", "solve", matrix, rhs, "--tolerance", tolerance, "--max-iterations", "10000",
                   *options).returncode != 0:
                return figure(None)
            times.append(1e3 * (time.perf_counter() - start))
        return figure(sorted(times)[passes // 2])

    # A solve of no iterations fails, and so saves its system.
    matrix, rhs = folder / "A.mtx", folder / "b.mtx"
    nx, ny, nz = grid.split("x")
    run(programs / "breccia-waterflood", "--grid", nx, ny, nz, *flood, "--max-iterations", "0",
        "--failure-folder", folder)
    run(programs / "breccia", "convert", folder / "failure_0000.breccia", matrix, "--rhs-output", rhs)

    print(f"\n| {grid} | C++ | C | Command line |\n|---|---|---|---|")
    direct = {"Direct": ["--method", "direct"]} if int(nx) * int(ny) * int(nz) <= DIRECT_CELLS else {}
    for name, options in (FEATURES | direct).items():
        print("|", " | ".join([name, *library("breccia,c", options), command_line(options)]), "|", flush=True)
    for name, milliseconds in zip(["Transposed", "Float"], library("transposed,float", [])):
        print(f"| {name} | {milliseconds} | | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", type=Path, help="the build's folder of programs, such as build/bin")
    parser.add_argument("grids", nargs="+", metavar="NXxNYxNZ")
    parser.add_argument("--seed", default="11", help="of the rock; default: %(default)s")
    parser.add_argument("--days", default="1,5", help="the time steps; default: %(default)s")
    parser.add_argument("--tolerance", default="5e-3", help="default: %(default)s")
    parser.add_argument("--passes", type=int, default=3, help="default: %(default)s")
    arguments = parser.parse_args()
    for grid in arguments.grids:
        with tempfile.TemporaryDirectory() as folder:
            time_grid(arguments.programs, grid, ["--seed", arguments.seed, "--days", arguments.days],
                      arguments.tolerance, arguments.passes, Path(folder))


if __name__ == "__main__":
    main()
