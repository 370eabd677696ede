"""PETSc binary, against files that PETSc itself writes and reads."""

import unittest

import numpy as np
import scipy.io
import scipy.sparse as sparse

from harness import ProgramTest, grid_matrix, random_rhs

try:
    from petsc4py import PETSc
except ImportError:
    PETSc = None


@unittest.skipUnless(PETSc, "petsc4py is absent")
class Petsc(ProgramTest):
    def view(self, name, matrix, kind, block_size=1, vectors=()):
        """Has PETSc write a matrix of its type `kind`, and vectors after it."""
        mat = PETSc.Mat().createAIJ(matrix.shape, bsize=block_size, csr=(matrix.indptr, matrix.indices, matrix.data))
        viewer = PETSc.Viewer().createBinary(str(self.folder / name), "w")
        if kind == "dense":
            viewer.pushFormat(PETSc.Viewer.Format.NATIVE)
        mat.convert(kind).view(viewer)
        for vector in vectors:
            PETSc.Vec().createWithArray(vector).view(viewer)
        viewer.destroy()
        return name

    def test_reads_what_petsc_writes(self):
        matrix = sparse.random(30, 42, 0.1, random_state=1, format="csr")
        for kind, block_size in [("aij", 1), ("aij", 2), ("baij", 3), ("dense", 1)]:
            with self.subTest(kind=kind, block_size=block_size):
                name = self.view(f"{kind}{block_size}", matrix, kind, block_size)
                self.run_program("convert", name, "a.mtx")
                np.testing.assert_array_equal(scipy.io.mmread(str(self.folder / "a.mtx")).toarray(), matrix.toarray())
                self.assertEqual(self.info(name)["block_size"] or 1, block_size)

    def test_reads_blocks_that_are_not_square(self):
        matrix = sparse.random(30, 42, 0.1, random_state=1, format="csr")
        self.run_program("convert", self.view("a", matrix, "aij", (3, 2)), "a.mtx")
        self.assertEqual((self.folder / "a.mtx").read_text().splitlines()[1], "% ISTL_STRUCT blocked 3 2")

    def test_solves_a_system_that_petsc_wrote(self):
        matrix = grid_matrix(2)
        rhs = random_rhs(matrix)
        report = self.solve(self.view("system", matrix, "baij", 2, [rhs, 0 * rhs]), "-o", "x.mtx")
        self.assertEqual(report["block_size"], 2)
        self.assert_solved(matrix, rhs, "x.mtx")

    def test_petsc_reads_what_is_written(self):
        matrix = grid_matrix(3)
        rhs = random_rhs(matrix)
        self.run_program("convert", self.write("a.mtx", matrix), "a.petsc", "--block-size", 3)
        self.run_program("convert", self.write("b.mtx", rhs), "b.petsc")
        self.view("c", matrix, "aij")
        self.assertEqual((self.folder / "a.petsc").read_bytes(), (self.folder / "c").read_bytes())
        vector = PETSc.Vec().load(PETSc.Viewer().createBinary(str(self.folder / "b.petsc")))
        np.testing.assert_array_equal(vector.array, rhs)
        mat = PETSc.Mat().load(PETSc.Viewer().createBinary(str(self.folder / "a.petsc")))
        self.assertEqual(mat.getBlockSize(), 3)
        np.testing.assert_array_equal(mat.getValuesCSR()[2], matrix.data)


if __name__ == "__main__":
    unittest.main()
