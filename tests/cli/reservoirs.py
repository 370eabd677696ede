"""With no options, the program solves real reservoir Jacobians, by a residual that SciPy computes."""

import re
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sparse

from harness import ProgramTest, read_vector


def exported_systems(folder):
    offsets, columns = (np.fromfile(folder / name, np.int32) for name in ("rows.i32", "cols.i32"))
    for values in sorted(folder.glob("data_*.f64")):
        rhs = np.fromfile(folder / values.name.replace("data_", "r_"))
        size = len(rhs) // (len(offsets) - 1)
        yield sparse.bsr_matrix((np.fromfile(values).reshape(-1, size, size), columns, offsets)), rhs


def numbers_in_name(path):
    return [int(digits) for digits in re.findall(r"\d+", path.name)]


def dumped_systems(folder):
    for matrix in sorted(folder.glob("*_matrix_istl_0.mm"), key=numbers_in_name):
        yield scipy.io.mmread(str(matrix)), read_vector(folder / matrix.name.replace("_matrix_", "_rhs_"))


def joined_system(folder):
    """The one system of a parallel dump of 3 x 3 blocks: the sum of each rank's own rows."""
    parts = []
    for path in folder.glob("*_matrix_istl_*.mm"):
        table = np.loadtxt(path.with_suffix(".idx"), dtype=int, comments="neighbours")
        to_global = sparse.kron(sparse.coo_matrix((np.ones(len(table)), table.T[:2]), (300, len(table))), np.eye(3))
        own = to_global @ sparse.diags(np.repeat(table[np.argsort(table[:, 1]), 2] == 1, 3).astype(float))
        rhs = read_vector(folder / path.name.replace("_matrix_", "_rhs_"))
        parts.append((own @ scipy.io.mmread(str(path)) @ to_global.T, own @ rhs))
    yield tuple(map(sum, zip(*parts)))


class Reservoirs(ProgramTest):
    def check_sequence(self, name, read_systems, count, block_size):
        with self.subTest(name):
            report = self.solve(name, "-o", "x")
            self.assertEqual((report["block_size"], report["analyses"]), (block_size, 1))
            choices = [(each["precond"], each["pressure_index"]) for each in report["systems"]]
            self.assertEqual(choices, [("cpr", 1)] * count)
            systems = list(read_systems(self.folder / name))
            self.assertEqual(len(systems), count)
            for index, (matrix, rhs) in enumerate(systems):
                self.assert_solved(matrix, rhs, f"x/x_{index:04}.mtx")

    def test_norne(self):
        self.unpack("norne")
        self.check_sequence("norne", exported_systems, count=6, block_size=3)

    def test_spe9(self):
        self.unpack("spe9")
        self.check_sequence("spe9", exported_systems, count=5, block_size=3)

    def test_small_systems(self):
        self.unpack("small-systems")
        self.check_sequence("spe5", exported_systems, count=6, block_size=4)
        self.check_sequence("spe1-two-phase", exported_systems, count=6, block_size=2)
        self.check_sequence("flow-dumps/spe1", dumped_systems, count=5, block_size=3)
        self.check_sequence("flow-dumps/spe3-wells-left-out", dumped_systems, count=2, block_size=3)

    def test_parallel_dump(self):
        self.unpack("small-systems")
        name = "flow-dumps/spe1-three-ranks"
        self.check_sequence(name, joined_system, count=1, block_size=3)
        ((matrix, rhs),) = joined_system(self.folder / name)
        for path in (self.folder / name).glob("*_matrix_*.mm"):
            self.solve(path, str(path).replace("_matrix_", "_rhs_"), "-o", "x.mtx")
            self.assert_solved(matrix, rhs, "x.mtx")
            self.run_program("convert", path, "a.mtx")
            np.testing.assert_array_equal(scipy.io.mmread(str(self.folder / "a.mtx")).toarray(), matrix.toarray())

    def test_public_matrices_are_solved_or_get_advice(self):
        self.unpack("matrices")
        paths = [path for kind in ("reservoir", "general") for path in (self.folder / "matrices" / kind).iterdir()]
        self.assertGreater(len(paths), 9)
        for path in paths:
            with self.subTest(path.name):
                may_fail = path.stem == "nos7"  # rounding A * x alone leaves more than the tolerance
                (result,) = self.solve(path, "-o", "x.mtx", status=(0, int(may_fail)))["systems"]
                matrix = scipy.io.mmread(str(path))
                if result["status"] != "converged":
                    self.assertIn("try a looser tolerance", result["message"])
                self.assert_solved(matrix, matrix @ np.ones(matrix.shape[0]), "x.mtx", 1e-7 if may_fail else 1e-8)


if __name__ == "__main__":
    unittest.main()
