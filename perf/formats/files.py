"""Times the reading of matrix files on one thread, beside SciPy's mmread and its conversion to compressed rows.

usage: python3 perf/formats/files.py BUILD/bin [FILE...]

Without files, it writes its own to a temporary folder. SciPy has a compiled reader from version 1.12 on.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import scipy.io
import scipy.sparse as sparse


def stencil(side: int, block_size: int) -> Any:
    """A seven-point stencil of random blocks, in the order of block CSR."""
    line = sparse.diags([1.0, 1.0, 1.0], [-1, 0, 1], (side, side))
    cells = sparse.kronsum(sparse.kronsum(line, line), line, format="csr")
    cells.sort_indices()
    blocks = np.random.default_rng(0).standard_normal((cells.nnz, block_size, block_size))
    return sparse.bsr_matrix((blocks, cells.indices, cells.indptr)).tocoo()


def write(path: Path, matrix: Any, order: Any, number: str, comment: str = "", symmetry: str = "general") -> Path:
    entries = list(zip(*(array[order].tolist() for array in (matrix.row + 1, matrix.col + 1, matrix.data))))
    with open(path, "w") as file:
        file.write(f"%%MatrixMarket matrix coordinate real {symmetry}\n{comment}")
        file.write(f"{matrix.shape[0]} {matrix.shape[1]} {len(entries)}\n")
        file.writelines(map(f"%d %d {number}\n".__mod__, entries))
    return path


def own_files(folder: Path) -> Iterator[Path]:
    blocks, scalars = stencil(40, 3), stencil(80, 1)
    blocked = "% ISTL_STRUCT blocked 3 3\n"
    flow = write(folder / "flow-3x3.mtx", blocks, slice(None), "%.6e", blocked)
    yield flow
    packed = folder / "flow-3x3.mtx.gz"
    packed.write_bytes(gzip.compress(flow.read_bytes(), 4))
    yield packed
    by_column = np.argsort(scalars.col, kind="stable")
    yield write(folder / "by-row.mtx", scalars, slice(None), "%.16e")
    yield write(folder / "by-column.mtx", scalars, by_column, "%.16e")
    lower = by_column[(scalars.row >= scalars.col)[by_column]]
    yield write(folder / "symmetric.mtx", scalars, lower, "%.16e", symmetry="symmetric")
    yield write(folder / "shuffled.mtx", scalars, np.random.default_rng(0).permutation(scalars.nnz), "%.16e")
    yield write(folder / "short-values.mtx", scalars, slice(None), "%.0f")
    yield write(folder / "3x3-by-column.mtx", blocks, np.argsort(blocks.col, kind="stable"), "%.16e", blocked)


def scipy_seconds(path: Path) -> float:
    start = time.perf_counter()
    sparse.csr_matrix(scipy.io.mmread(str(path)))
    return time.perf_counter() - start


def main() -> None:
    warnings.simplefilter("ignore", DeprecationWarning)
    os.environ["OMP_NUM_THREADS"] = "1"
    if hasattr(scipy.io, "_fast_matrix_market"):
        scipy.io._fast_matrix_market.PARALLELISM = 1
    print(f"{'file':24}{'MB of text':>12}{'MB/s':>8}{'memory/matrix':>15}{'SciPy ' + scipy.__version__ + ' MB/s':>20}")
    with tempfile.TemporaryDirectory() as folder:
        for path in map(Path, sys.argv[2:]) if sys.argv[2:] else own_files(Path(folder)):
            ours = json.loads(subprocess.check_output([Path(sys.argv[1]) / "breccia-perf-read", path]))
            theirs = min(scipy_seconds(path) for _ in range(3))
            size = (len(gzip.decompress(path.read_bytes())) if path.suffix == ".gz" else path.stat().st_size) / 1e6
            memory = ours["peak_bytes"] / ours["matrix_bytes"]
            print(f"{path.name:24}{size:12.0f}{size / ours['seconds']:8.0f}{memory:15.2f}{size / theirs:20.0f}")


if __name__ == "__main__":
    main()
