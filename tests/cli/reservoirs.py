"""With no options, the program solves real reservoir Jacobians, by a residual that SciPy computes."""

import re
import tarfile
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sparse

from harness import SHARED, ProgramTest, read_vector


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


class Reservoirs(ProgramTest):
    def unpack(self, name):
        path = SHARED / "data" / f"{name}.tar.xz"
        if not path.exists():
            self.skipTest(f"{path} is absent")
        with tarfile.open(path) as archive:
            archive.extractall(self.folder)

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

    def test_parallel_dump_is_refused(self):
        self.unpack("small-systems")
        dump = self.folder / "flow-dumps/spe1-three-ranks"
        for path in [dump, *dump.glob("*_matrix_*.mm")]:
            self.assert_refused("parallel dump", "solve", path)

    def test_harwell_boeing_reservoir_matrices(self):
        self.unpack("matrices")
        paths = sorted((self.folder / "matrices/reservoir").glob("*.mtx"))
        self.assertEqual(len(paths), 9)
        for path in paths:
            with self.subTest(path.name):
                self.solve(path, "-o", "x.mtx")
                matrix = scipy.io.mmread(str(path))
                self.assert_solved(matrix, matrix @ np.ones(matrix.shape[0]), "x.mtx")


if __name__ == "__main__":
    unittest.main()
