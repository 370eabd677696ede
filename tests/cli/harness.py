"""Runs `breccia` on files that a test writes, and checks its answers with SciPy.

BRECCIA_PROGRAM names the program, and BRECCIA_SHARED_DIR the folder that holds data/.
"""

import json
import os
import subprocess
import tarfile
import tempfile
import unittest
from pathlib import Path

import numpy as np
import scipy.io
import scipy.sparse as sparse

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("BRECCIA_PROGRAM", ROOT / "build/bin/breccia")).resolve()
SHARED = Path(os.environ.get("BRECCIA_SHARED_DIR", ROOT.parent / "shared"))


def grid_matrix(block_size, side=8):
    """A nonsymmetric, diagonally dominant five-point stencil, whose last unknown diffuses like a pressure."""
    line = sparse.diags([-1.1, 2.05, -0.9], [-1, 0, 1], (side, side))
    flux = np.diag([0.05] * (block_size - 1) + [1.0])
    storage = np.diag([1.0] * (block_size - 1) + [0.05])
    storage += 0.01 * np.random.default_rng(0).random((block_size, block_size))
    return (sparse.kron(sparse.kronsum(line, line), flux) + sparse.kron(sparse.identity(side**2), storage)).tocsr()


def random_rhs(matrix):
    return np.random.default_rng(1).standard_normal(matrix.shape[0])


def read_vector(path):
    return scipy.io.mmread(str(path)).ravel()


def relative_residual(matrix, rhs, x):
    scale = np.abs(rhs).max()  # so that the squares neither overflow nor vanish
    return np.linalg.norm((rhs - matrix @ x) / scale) / np.linalg.norm(rhs / scale)


def parse_strict_json(text):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


class ProgramTest(unittest.TestCase):
    """Each test runs the program in an empty folder of its own."""

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def unpack(self, name):
        path = SHARED / "data" / f"{name}.tar.xz"
        if not path.exists():
            self.skipTest(f"{path} is absent")
        with tarfile.open(path) as archive:
            archive.extractall(self.folder)

    def command(self, *arguments):
        return [PROGRAM, *map(str, arguments)]

    def run_program(self, *arguments, status=0):
        """`status` is the exit status to expect, or a tuple of them."""
        # os.environ lacks the variables that PETSc's MPI has added since, which would look like a launcher's.
        done = subprocess.run(self.command(*arguments), cwd=self.folder, env=os.environ, capture_output=True, timeout=300)
        done.stderr = done.stderr.decode(errors="replace")
        self.assertIn(done.returncode, np.atleast_1d(status), done.stderr)
        return done

    def solve(self, *arguments, status=0):
        """Returns the JSON report, having checked that the exit status agrees with it."""
        done = self.run_program("solve", "--json", *arguments, status=status)
        report = parse_strict_json(done.stdout.decode())
        self.assertEqual(done.returncode == 0, all(each["status"] == "converged" for each in report["systems"]))
        return report

    def info(self, *arguments):
        return parse_strict_json(self.run_program("info", "--json", *arguments).stdout.decode())

    def assert_refused(self, words, *arguments):
        done = self.run_program(*arguments, status=2)
        self.assertIn(words, done.stderr)
        self.assertEqual(done.stdout, b"")

    def assert_solved(self, matrix, rhs, path, tolerance=1e-8):
        # The margin is for the rounding in the residual itself.
        self.assertLessEqual(relative_residual(matrix, rhs, read_vector(self.folder / path)), 1.001 * tolerance)

    def write(self, name, array):
        """Writes a sparse matrix or a vector as Matrix Market, and returns the name."""
        matrix = array if sparse.issparse(array) else array[:, None]
        with open(self.folder / name, "wb") as file:
            scipy.io.mmwrite(file, matrix, precision=17, symmetry="general")
        return name

    def write_export(self, block_size, systems):
        """Writes (matrix, rhs) pairs as OPM's binary export, on the first one's pattern, and returns the folder."""
        export = self.folder / "export"
        export.mkdir(exist_ok=True)
        pattern = systems[0][0].tobsr((block_size, block_size))
        pattern.indptr.astype(np.int32).tofile(export / "rows.i32")
        pattern.indices.astype(np.int32).tofile(export / "cols.i32")
        count = len(pattern.indptr) - 1
        rows = np.repeat(np.arange(count), np.diff(pattern.indptr))
        for tag, (matrix, rhs) in enumerate(systems):
            blocks = matrix.toarray().reshape(count, block_size, count, block_size)
            blocks[rows, :, pattern.indices, :].tofile(export / f"data_{tag}.f64")
            rhs.tofile(export / f"r_{tag}.f64")
        return export
