"""Times the conversions and products of the sparse formats on one thread, beside SciPy's on the same matrices.

usage: python3 perf/formats/conversions.py BUILD/bin [ENTRIES [MATRIX...]]
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy
import scipy.sparse as sparse


def milliseconds(work: Callable[[], Any]) -> float:
    least = math.inf
    for _ in range(3):
        start = time.process_time()
        result = work()
        least = min(least, time.process_time() - start)
        del result
    return 1e3 * least


def rivals(csr: Any, block_size: int, with_dia: bool) -> dict[str, Callable[[], Any]]:
    """SciPy is allowed to share arrays, and knows which of its matrices are sorted."""
    csr.has_canonical_format = True
    x = np.ones(csr.shape[1])
    coo, bsr = csr.tocoo(), csr.tobsr((block_size, block_size))
    step = next(step for step in range(int(0.618034 * csr.nnz), csr.nnz) if math.gcd(step, csr.nnz) == 1)
    order = np.arange(csr.nnz) * step % csr.nnz
    unsorted = sparse.coo_matrix((coo.data[order], (coo.row[order], coo.col[order])), csr.shape)
    work: dict[str, Callable[[], Any]] = {
        "csr->coo": lambda: csr.tocoo(copy=False),
        "coo->csr": coo.tocsr,
        "unsorted->csr": unsorted.tocsr,
        "csr->bsr": lambda: csr.tobsr((block_size, block_size)),
        "bsr->csr": bsr.tocsr,
        "csr*x": lambda: csr @ x,
        "coo*x": lambda: coo @ x,
        "unsorted*x": lambda: unsorted @ x,
        "bsr*x": lambda: bsr @ x,
    }
    if with_dia:
        dia = csr.todia()
        work.update({"csr->dia": csr.todia, "dia->csr": dia.tocsr, "dia*x": lambda: dia @ x})
    return work


def main() -> None:
    program, entries = Path(sys.argv[1]) / "breccia-perf-formats", (sys.argv[2:3] or ["1e7"])[0]
    for name in sys.argv[3:] or ["7-point", "27-point", "blocks", "power-law"]:
        with tempfile.TemporaryDirectory() as folder:
            environment = {**os.environ, "OMP_NUM_THREADS": "1"}
            table = subprocess.check_output([str(program), entries, name, "--save", folder], env=environment, text=True)
            offsets, columns = (np.fromfile(f"{folder}/{part}", np.int32) for part in ("offsets", "columns"))
            csr = sparse.csr_matrix((np.fromfile(f"{folder}/values"), columns, offsets), (len(offsets) - 1,) * 2)
        rows = [words for words in map(str.split, table.splitlines()) if len(words) == 6]
        ours = {words[0]: float(words[1]) for words in rows}
        theirs = rivals(csr, 3 if name == "blocks" else 2, "csr->dia" in ours)
        print(f"\n{name + ', ms':16}{'breccia':>10}{'SciPy ' + scipy.__version__:>14}{'ratio':>8}")
        for operation, own in ours.items():
            rival = milliseconds(theirs[operation]) if operation in theirs else None
            print(f"{operation:16}{own:10.1f}" + (f"{rival:14.1f}{rival / own:8.1f}" if rival else ""), flush=True)


if __name__ == "__main__":
    main()
