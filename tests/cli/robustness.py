"""Faults that users of other solvers report, for every method and preconditioner."""

import itertools
import unittest

import numpy as np
import scipy.sparse as sparse

from harness import ProgramTest, grid_matrix, random_rhs, read_vector, relative_residual

METHODS = ("bicgstab", "gmres")
PIVOTING = ("cpr", "ilu0", "dilu", "jacobi")


class AnyBlockSize:
    """Tests for a ProgramTest that gives `block_size` and the `preconditioners` that suit it."""

    def setUp(self):
        super().setUp()
        self.matrix = grid_matrix(self.block_size)
        self.rhs = random_rhs(self.matrix)

    def for_each_solver(self, check, preconditioners=None):
        """Calls check(*flags) in a subtest for each method and preconditioner."""
        for method, precond in itertools.product(METHODS, preconditioners or self.preconditioners):
            with self.subTest(method=method, precond=precond):
                check("--method", method, "--precond", precond)

    def check_all_solved(self, block_size, systems, preconditioners=None):
        export = self.write_export(block_size, systems)

        def check(*flags):
            for index, result in enumerate(self.solve(export, "-o", "x", *flags)["systems"]):
                self.assertEqual((result["method"], result["precond"]), flags[1::2])
                self.assert_solved(*systems[index], f"x/x_{index:04}.mtx")

        self.for_each_solver(check, preconditioners)

    def test_a_tolerance_below_rounding_is_not_met(self):
        export = self.write_export(self.block_size, [(self.matrix, self.rhs)])

        def check(*flags):
            (result,) = self.solve(export, "--tolerance", 1e-20, "--max-iterations", 200, *flags, status=1)["systems"]
            self.assertGreater(result["relative_residual"], 1e-20)

        self.for_each_solver(check)

    def test_an_inconsistent_system_does_not_converge(self):
        matrix = self.matrix.tolil()
        matrix[4] = matrix[40]
        export = self.write_export(self.block_size, [(matrix.tocsr(), self.rhs)])
        self.for_each_solver(lambda *flags: self.solve(export, "--max-iterations", 100, *flags, status=1))

    def test_the_iteration_limit_reports_the_true_residual(self):
        matrix = grid_matrix(self.block_size, side=30)
        rhs = random_rhs(matrix)
        export = self.write_export(self.block_size, [(matrix, rhs)])

        def check(*flags):
            (result,) = self.solve(export, "-o", "x", "--max-iterations", 1, *flags, status=1)["systems"]
            self.assertEqual((result["status"], result["iterations"]), ("iteration_limit", 1))
            x = read_vector(self.folder / "x/x_0000.mtx")
            np.testing.assert_allclose(result["relative_residual"], relative_residual(matrix, rhs, x), rtol=1e-6)

        self.for_each_solver(check)

    def test_a_zero_rhs_takes_no_iterations(self):
        export = self.write_export(self.block_size, [(self.matrix, 0 * self.rhs)])

        def check(*flags):
            (result,) = self.solve(export, "-o", "x", *flags)["systems"]
            self.assertEqual((result["iterations"], result["relative_residual"]), (0, 0))
            np.testing.assert_array_equal(read_vector(self.folder / "x/x_0000.mtx"), 0 * self.rhs)

        self.for_each_solver(check)

    def test_the_units_of_the_rhs_break_nothing(self):
        systems = [(self.matrix, scale * self.rhs) for scale in (1, 1e-200, 1e200)]
        self.check_all_solved(self.block_size, systems)

    def test_the_units_of_rows_and_columns_break_nothing(self):
        units = sparse.diags(np.resize([1e-9, 1e7, 1.0], len(self.rhs)))
        systems = [
            (units @ self.matrix, units @ self.rhs),
            (self.matrix @ units, self.rhs),
            (1e-60 * self.matrix, self.rhs),
        ]
        self.check_all_solved(self.block_size, systems, preconditioners=PIVOTING)

    def test_non_finite_data_is_a_status_and_spoils_no_later_system(self):
        bad_matrix, bad_rhs = self.matrix.copy(), self.rhs.copy()
        bad_matrix[16, 16] = np.nan
        bad_rhs[22] = np.inf
        good = (self.matrix, self.rhs)
        export = self.write_export(self.block_size, [good, (bad_matrix, self.rhs), (self.matrix, bad_rhs), good])

        def check(*flags):
            results = self.solve(export, "-o", "x", *flags, status=1)["systems"]
            statuses, rows = ([each[key] for each in results] for key in ("status", "failed_row"))
            self.assertEqual(statuses, ["converged", "non_finite", "non_finite", "converged"])
            self.assertEqual(rows, [None, 16 // self.block_size, 22 // self.block_size, None])
            self.assertIsNone(results[2]["relative_residual"])
            self.assert_solved(*good, "x/x_0003.mtx")

        self.for_each_solver(check)

    def test_a_singular_block_is_named_and_spoils_no_later_system(self):
        singular = self.matrix.tolil()
        singular[28] = 0
        systems = [(self.matrix, self.rhs), (singular, self.rhs), (self.matrix, self.rhs)]
        export = self.write_export(self.block_size, systems)

        def check(*flags):
            _, failed, last = self.solve(export, *flags, status=1)["systems"]
            self.assertEqual((failed["status"], failed["failed_row"]), ("singular_block", 28 // self.block_size))
            self.assertEqual(last["status"], "converged")

        self.for_each_solver(check, preconditioners=PIVOTING)

    def test_unrelated_values_take_effect_and_a_second_run_gives_the_same_bits(self):
        weights = sparse.diags(np.random.default_rng(3).uniform(0.2, 5, len(self.rhs)))
        systems = [(self.matrix, self.rhs), (weights @ self.matrix.T, self.rhs), (-self.matrix, self.rhs)]
        export = self.write_export(self.block_size, systems)

        def check(*flags):
            for run in "first", "second":
                self.solve(export, "-o", run, "--reuse", "hierarchy", *flags)
            for index, system in enumerate(systems):
                first, second = (self.folder / run / f"x_{index:04}.mtx" for run in ("first", "second"))
                self.assert_solved(*system, first)
                self.assertEqual(first.read_bytes(), second.read_bytes())

        self.for_each_solver(check)

    def test_the_direct_method_and_cg_meet_the_same_faults(self):
        good = (self.matrix + self.matrix.T).tocsr()
        poisoned, singular = good.copy(), good.tolil()
        poisoned[16, 16] = np.nan
        singular[28] = 0
        systems = [(good, 0 * self.rhs), (poisoned, self.rhs), (singular, self.rhs), (1e-60 * good, 1e200 * self.rhs)]
        export = self.write_export(self.block_size, systems)
        pairs = [("direct", "none")] + [("cg", precond) for precond in self.preconditioners if precond != "cpr"]
        for method, precond in pairs:
            with self.subTest(method=method, precond=precond):
                flags = "--method", method, "--precond", precond
                zero, first, second, _ = self.solve(export, "-o", "x", *flags, status=1)["systems"]
                self.assertEqual((zero["status"], zero["iterations"]), ("converged", 0))
                self.assertEqual((first["status"], first["failed_row"]), ("non_finite", 16 // self.block_size))
                self.assertNotEqual(second["status"], "converged")
                self.assert_solved(*systems[3], "x/x_0003.mtx")
                last = self.solve(export, "--tolerance", 1e-20, *flags, status=1)["systems"][3]
                self.assertNotEqual(last["status"], "converged")

    def test_unsorted_entries_duplicates_and_stored_zeros(self):
        entries = self.matrix.tocoo()
        rows, columns = np.r_[entries.row, entries.row, 0], np.r_[entries.col, entries.col, len(self.rhs) - 1]
        values = np.r_[entries.data / 2, entries.data / 2, 0]
        order = np.random.default_rng(2).permutation(len(values))
        self.write("a.mtx", sparse.coo_matrix((values[order], (rows[order], columns[order]))))
        self.write("b.mtx", self.rhs)

        def check(*flags):
            report = self.solve("a.mtx", "b.mtx", "--block-size", self.block_size, "-o", "x.mtx", *flags)
            self.assertEqual(report["blocks"], len(self.matrix.tobsr((self.block_size,) * 2).indices) + 1)
            self.assert_solved(self.matrix, self.rhs, "x.mtx")

        self.for_each_solver(check)


class Scalars(AnyBlockSize, ProgramTest):
    block_size = 1
    preconditioners = (*PIVOTING, "amg", "none")

    def test_breakdown_is_a_status(self):
        files = self.write("a.mtx", sparse.diags([1.0, 0.0])), self.write("b.mtx", np.array([0.0, 1.0]))

        def check(*flags):
            self.assertEqual(self.solve(*files, *flags, status=1)["systems"][0]["status"], "breakdown")

        self.for_each_solver(check, preconditioners=("none",))

    def test_a_missing_diagonal_is_handled_or_named(self):
        matrix = sparse.csr_matrix([[0.0, 1, 0], [2, 4, 1], [0, 1, 3]])
        self.write("a.mtx", matrix)

        def check(*flags):
            (result,) = self.solve("a.mtx", "-o", "x.mtx", *flags, status=(0, 1))["systems"]
            if result["status"] == "converged":
                self.assert_solved(matrix, matrix @ np.ones(3), "x.mtx")
            else:
                self.assertEqual((result["status"], result["failed_row"]), ("singular_block", 0))

        self.for_each_solver(check)


class Blocks(AnyBlockSize, ProgramTest):
    block_size = 3
    preconditioners = (*PIVOTING, "none")

    def test_every_block_size(self):
        for block_size in range(2, 7):
            with self.subTest(block_size=block_size):
                matrix = grid_matrix(block_size)
                self.check_all_solved(block_size, [(matrix, random_rhs(matrix))])

    def test_senseless_pairings_are_refused(self):
        export = self.write_export(self.block_size, [(self.matrix, self.rhs)])
        self.assert_refused("symmetric", "solve", export, "--method", "cg", "--precond", "cpr")
        self.assert_refused("scalar matrices", "solve", export, "--precond", "amg")
        self.assert_refused("no preconditioner", "solve", export, "--method", "direct", "--precond", "ilu0")

    def test_blocks_are_pivoted(self):
        rotated = np.roll(np.arange(len(self.rhs)).reshape(-1, 3), 1, axis=1).ravel()
        matrix = self.matrix[rotated].tolil()
        matrix.setdiag(0)
        self.check_all_solved(self.block_size, [(matrix.tocsr(), self.rhs)], preconditioners=PIVOTING)


if __name__ == "__main__":
    unittest.main()
