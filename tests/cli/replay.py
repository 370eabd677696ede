"""Saved systems, and the metrics of `breccia solve`."""

import struct
import unittest

import numpy as np
from harness import ProgramTest, grid_matrix, random_rhs


def array(values, dtype):
    values = np.asarray(values, dtype=dtype).ravel()
    return struct.pack("<q", values.size) + values.tobytes()


class Replay(ProgramTest):
    def test_a_failure_repeats_and_flags_override_its_options(self):
        matrix = grid_matrix(2)
        files = self.write("a.mtx", matrix), self.write("b.mtx", random_rhs(matrix))
        options = "--block-size", 2, "--precond", "jacobi", "--max-iterations", 2, "--failure-folder", "failed"
        first = self.solve(*files, *options, status=1)["systems"][0]
        saved = "failed/failure_0000.breccia"
        self.assertEqual(self.solve(saved, status=1)["systems"][0]["history"], first["history"])
        self.assertEqual(len(list((self.folder / "failed").iterdir())), 1)

        mended = self.solve(saved, "--max-iterations", 1000, "-o", "x.mtx")["systems"][0]
        self.assertEqual(mended["precond"], "jacobi")
        self.assert_solved(matrix, random_rhs(matrix), "x.mtx")
        self.assertEqual(self.solve(saved, "--method", "direct")["systems"][0]["iterations"], 1)
        self.assert_refused("its own right-hand side", "solve", saved, files[1])
        self.assert_refused("would overwrite", "solve", saved, "-o", saved)

    def test_wells_and_the_transpose_are_replayed(self):
        matrix = grid_matrix(1)
        rhs, cells, b, c, d = random_rhs(matrix), [3, 40], [0.5, -1], [2, 0.25], 4
        well = [1, 0, -1, 2, *cells, 2, *b, 2, *c, 1, d, 0, 0, 0]
        (self.folder / "saved").write_bytes(
            b"breccia system 1\n"
            + struct.pack("<4q", 1, 0, 1, 0)
            + array(matrix.indptr, "<i4")
            + array(matrix.indices, "<i4")
            + b"".join(array(values, "<f8") for values in (matrix.data, rhs, [], [], well))
            + struct.pack("<q", 0)
        )
        dense = matrix.toarray()
        dense[np.ix_(cells, cells)] -= np.outer(c, b) / d
        for flags in [("--method", "direct")] + [
            ("--method", method, "--precond", precond)
            for method in ("bicgstab", "gmres")
            for precond in ("cpr", "amg", "ilu0", "dilu", "jacobi", "none")
        ]:
            with self.subTest(flags):
                self.assertEqual(self.solve("saved", "-o", "x.mtx", *flags)["wells"], 1)
                self.assert_solved(dense.T, rhs, "x.mtx")

    def test_metrics_add_up(self):
        matrix = grid_matrix(2, side=20)
        export = self.write_export(2, [(matrix, random_rhs(matrix))] * 3)
        report = self.solve(export)
        solves = [system["solve_seconds"] for system in report["systems"]]
        self.assertEqual(report["metrics"]["solve"]["count"], 3)
        self.assertAlmostEqual(report["metrics"]["solve"]["max"] / max(solves), 1, places=9)
        self.assertEqual(report["hierarchy"][0]["rows"], 400)
        self.assertIn(b"operator complexity", self.run_program("solve", export, "--metrics").stdout)


if __name__ == "__main__":
    unittest.main()
