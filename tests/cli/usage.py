"""The command's arguments, files and output."""

import gzip
import os
import pty
import subprocess
import unittest

import numpy as np

from harness import ProgramTest, grid_matrix, random_rhs, read_vector


class Usage(ProgramTest):
    def setUp(self):
        super().setUp()
        self.matrix = grid_matrix(2)
        self.write("a.mtx", self.matrix)

    def test_without_a_rhs_the_solution_is_ones(self):
        self.solve("a.mtx", "-o", "x.mtx")
        np.testing.assert_allclose(read_vector(self.folder / "x.mtx"), 1, rtol=1e-5)

    def test_gzipped_files(self):
        rhs = random_rhs(self.matrix)
        for name in ("a.mtx", self.write("b.mtx", rhs)):
            (self.folder / f"{name}.gz").write_bytes(gzip.compress((self.folder / name).read_bytes()))
        self.solve("a.mtx.gz", "b.mtx.gz", "-o", "x.mtx.gz")
        self.assert_solved(self.matrix, rhs, "x.mtx.gz")

    def test_json_has_the_times_and_the_choices(self):
        report = self.solve("a.mtx", "--block-size", 2, "--precond", "cpr")
        self.assertTrue(report["backend"])
        self.assertEqual((report["ranks"], report["rows"], report["block_size"]), (1, 128, 2))
        self.assertGreaterEqual(report["analyse_seconds"], 0)
        (result,) = report["systems"]
        self.assertNotEqual(result["method"], "auto")
        self.assertEqual((result["pressure_index"], result["tolerance"]), (1, 1e-8))
        self.assertLessEqual(result["relative_residual"], 1e-8)
        for key in ("iterations", "upload_seconds", "update_seconds", "solve_seconds"):
            self.assertGreater(result[key], 0, key)

    def test_json_survives_a_name_that_is_not_utf8(self):
        name = self.write(os.fsdecode(b'\xe6"\n.mtx'), self.matrix)
        self.assertEqual(self.solve(name)["systems"][0]["name"], '\ufffd"\n.mtx')

    def test_the_table_says_what_was_chosen(self):
        done = self.run_program("solve", "a.mtx", "--block-size", 2, "--precond", "cpr", "--method", "gmres")
        for pattern in ("block size +2", "method gmres, preconditioner cpr, pressure index 1", "1 of 1 converged"):
            self.assertRegex(done.stdout.decode(), pattern)
        self.assertEqual(done.stderr, "")

    def test_the_cause_of_a_failure_goes_to_standard_error(self):
        done = self.run_program("solve", "a.mtx", "--max-iterations", 1, "--precond", "none", status=1)
        self.assertIn(b"iteration_limit", done.stdout)
        self.assertRegex(done.stderr, r"a\.mtx\) did not converge: \w")

    def test_a_terminal_gets_progress(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = self.command("solve", "a.mtx")
        subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=terminal, check=True)
        os.set_blocking(screen, False)
        self.assertIn(b"reading a.mtx", os.read(screen, 4096))

    def test_flags_override_the_config_file(self):
        (self.folder / "c.json").write_text('{"method": "gmres", "precond": "jacobi", "tolerance": 1e-3}')
        (result,) = self.solve("--precond", "dilu", "--config", "c.json", "a.mtx")["systems"]
        self.assertEqual((result["method"], result["precond"], result["tolerance"]), ("gmres", "dilu", 1e-3))

    def test_a_new_pattern_is_analysed_again(self):
        with_well = self.matrix.tolil()
        with_well[1, 127] = with_well[127, 1] = -0.1
        matrices = [self.matrix, 2 * self.matrix, with_well.tocsr(), 3 * with_well.tocsr()]
        rhs = random_rhs(self.matrix)
        for step, matrix in enumerate(matrices, start=8):
            self.write(f"prob_{step}_time_{step}__nit_0_matrix_istl.mm", matrix)
            self.write(f"prob_{step}_time_{step}__nit_0_rhs_istl.mm", rhs)
        self.assertEqual(self.solve(".", "--block-size", 2, "-o", "new/x")["analyses"], 2)
        for index, matrix in enumerate(matrices):
            self.assert_solved(matrix, rhs, f"new/x/x_{index:04}.mtx")

    def test_each_system_starts_from_zero(self):
        export = self.write_export(2, [(self.matrix, random_rhs(self.matrix))] * 2)
        first, second = self.solve(export, "--precond", "jacobi")["systems"]
        self.assertEqual(first["iterations"], second["iterations"])

    def test_kokkos_takes_its_own_arguments(self):
        self.assertEqual(self.solve("a.mtx", "--kokkos-device-id=0")["systems"][0]["status"], "converged")
        self.assertIn(b"--kokkos-device-id", self.run_program("solve", "a.mtx", "--kokkos-help").stdout)

    def test_help_and_version(self):
        self.assertIn(b"solve", self.run_program("--help").stdout)
        self.assertIn(b"--pressure-index", self.run_program("solve", "--help").stdout)
        for arguments in (["--version"], ["solve", "--version"]):
            self.assertRegex(self.run_program(*arguments).stdout, rb"^breccia \d+\.\d+\.\d+\n$")


if __name__ == "__main__":
    unittest.main()
