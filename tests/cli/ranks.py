"""The programs under mpirun, which BRECCIA_MPIEXEC names."""

import json
import os
import subprocess
import unittest

import numpy as np
import scipy.sparse as sparse
from harness import PROGRAM, ROOT, ProgramTest, grid_matrix, random_rhs, read_vector

MPIEXEC = os.environ.get("BRECCIA_MPIEXEC", "mpirun")


class Ranks(ProgramTest):
    ranks = 3
    program = PROGRAM

    def command(self, *arguments):
        launcher = [MPIEXEC, "-n", str(self.ranks)] if self.ranks else []
        return [*launcher, self.program, *map(str, arguments)]

    def test_solutions_are_in_the_order_of_the_file(self):
        matrix = grid_matrix(2, side=20)
        rhs = random_rhs(matrix)
        files = self.write("a.mtx", matrix), self.write("b.mtx", rhs)
        for self.ranks, method in [(1, "auto"), (2, "direct"), (3, "auto"), (4, "bicgstab"), (7, "auto")]:
            report = self.solve(*files, "--block-size", 2, "--method", method, "-o", "x.mtx")
            self.assertEqual(report["ranks"], self.ranks)
            self.assert_solved(matrix, rhs, "x.mtx")

    def test_a_matrix_with_fewer_rows_than_ranks(self):
        self.solve(self.write("a.mtx", sparse.csr_matrix([[2.0, 1], [0, 4]])), "-o", "x.mtx")
        np.testing.assert_allclose(read_vector(self.folder / "x.mtx"), [1, 1], rtol=1e-7)

    def test_a_sequence_keeps_one_analysis(self):
        systems = [(scale * grid_matrix(3), random_rhs(grid_matrix(3))) for scale in (1, 1.5, 2)]
        self.assertEqual(self.solve(self.write_export(3, systems), "-o", "out")["analyses"], 1)
        for index, (matrix, rhs) in enumerate(systems):
            self.assert_solved(matrix, rhs, f"out/x_{index:04}.mtx")

    def test_a_failure_names_the_row_of_the_file_and_replays_on_other_ranks(self):
        matrix = grid_matrix(1, side=20).tolil()
        matrix[333, :] = 0
        name = self.write("a.mtx", matrix.tocsr())
        first = self.solve(name, self.write("b.mtx", np.ones(400)), "--failure-folder", "failed", status=1)
        self.ranks = 2
        again = self.solve("failed/failure_0000.breccia", status=1)
        self.assertEqual(first["systems"][0]["failed_row"], 333)
        self.assertEqual(again["systems"][0]["failed_row"], 333)

    def test_bad_input_is_reported_once(self):
        (self.folder / "bad.mtx").write_text("%%MatrixMarket matrix coordinate real general\n2 2 1\n1 1 x\n")
        for arguments in [("bad.mtx",), ("absent.mtx",), ("bad.mtx", "--method", "lu")]:
            self.assertEqual(self.run_program("solve", *arguments, status=2).stderr.count("breccia: "), 1)

    def test_dumps_from_three_ranks_give_one_answer_on_any_number(self):
        self.unpack("small-systems")
        for self.ranks in (0, 2, 3, 4):
            self.solve("flow-dumps/spe1-three-ranks", "--tolerance", 1e-11, "-o", f"on{self.ranks}")
            x, alone = (read_vector(self.folder / f"on{ranks}/x_0000.mtx") for ranks in (self.ranks, 0))
            self.assertLess(np.linalg.norm(x - alone), 1e-6 * np.linalg.norm(alone))

    def test_the_waterflood_produces_the_same_oil(self):
        self.program = PROGRAM.with_name("breccia-waterflood")
        produced = []
        for self.ranks in (0, 4):
            done = self.run_program("--json", "--grid", 12, 20, 4, "--wells", "operator", "--days", "0.5,1")
            produced.append(json.loads(done.stdout)["oil_produced_m3"])
        self.assertAlmostEqual(produced[1] / produced[0], 1, places=5)

    def test_the_scaling_study_counts_traffic(self):
        perf = PROGRAM.with_name("breccia-perf")
        if not perf.exists():
            self.skipTest("the benchmarks are not built")
        command = [ROOT / "perf/scaling.py", "12x20x4", "--weak", "--ranks", "1,2", "--no-plot", "--passes", "1"]
        subprocess.run([*command, "--program", perf, "--launcher", MPIEXEC], cwd=self.folder, check=True, timeout=300)
        alone, two = json.loads((self.folder / "scaling.json").read_text())["rows"]
        self.assertEqual((alone["messages"], two["case"]), (0, "24x20x4"))
        self.assertGreater(two["messages"], two["iterations"])


if __name__ == "__main__":
    unittest.main()
