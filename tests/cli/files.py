"""`breccia info` and `breccia convert`, checked with SciPy."""

import gzip
import os
import pty
import struct
import subprocess
import unittest

import numpy as np
import scipy.io
import scipy.sparse as sparse

from harness import ProgramTest, grid_matrix, read_vector

BANNER = "%%MatrixMarket matrix coordinate real general\n"


class Convert(ProgramTest):
    def test_every_bit_survives_both_formats(self):
        random = np.random.default_rng(2)
        matrix = sparse.random(40, 70, 0.1, random_state=random, format="csr")
        matrix.data = np.ldexp(random.standard_normal(matrix.nnz), random.integers(-1070, 1020, matrix.nnz))
        matrix.data[:2] = 0.0, -0.0
        names = [self.write("a.mtx", matrix), "b.petsc", "c.mtx.gz", "d.bin.gz", "e.mtx"]
        for source, target in zip(names, names[1:]):
            self.assertEqual(self.run_program("convert", source, target).stderr, "")
        copy = scipy.io.mmread(str(self.folder / "e.mtx"))
        self.assertEqual((copy.shape, copy.data.tobytes()), (matrix.shape, matrix.data.tobytes()))
        np.testing.assert_array_equal(copy.col, matrix.indices)
        unpacked = gzip.decompress((self.folder / "d.bin.gz").read_bytes())
        self.assertEqual(unpacked, (self.folder / "b.petsc").read_bytes())

    def test_the_block_size_is_kept(self):
        self.run_program("convert", self.write("a.mtx", grid_matrix(3)), "b.petsc", "--block-size", 3)
        self.run_program("convert", "b.petsc", "c.mtx")
        self.assertEqual((self.folder / "c.mtx").read_text().splitlines()[1], "% ISTL_STRUCT blocked 3 3")
        for name in ("b.petsc", "c.mtx"):
            self.assertEqual(self.solve(name)["block_size"], 3)

    def test_empty_matrices(self):
        for sizes in ("0 0 0", "0 3 0", "3 0 0", "5 2 0"):
            (self.folder / "a.mtx").write_text(f"{BANNER}{sizes}\n")
            self.run_program("convert", "a.mtx", "b.petsc")
            copy = self.run_program("convert", "b.petsc", "/dev/stdout").stdout.decode()
            self.assertEqual(copy, f"{BANNER}{sizes}\n")
            self.assertEqual(self.info("a.mtx")["entries"], 0)

    def test_appended_vectors_are_kept_or_reported(self):
        (self.folder / "a.mtx").write_text(BANNER + "%%AMGX rhs solution\n2 2 2\n1 1 2\n2 2 4\n2\n6\n8\n2\n1\n0\n")
        self.assertRegex(self.run_program("convert", "a.mtx", "b.mtx").stderr, "(?s)side was left.*solution was left")
        self.assertEqual(self.run_program("convert", "a.mtx", "c.petsc").stderr, "")
        self.run_program("convert", "c.petsc", "d.mtx", "--rhs-output", "rhs.petsc", "--solution-output", "x.mtx")
        np.testing.assert_array_equal(read_vector(self.folder / "x.mtx"), [1, 0])
        for arguments in (["a.mtx"], ["c.petsc"], ["d.mtx", "rhs.petsc"]):
            self.solve(*arguments, "-o", "x.mtx")
            np.testing.assert_allclose(read_vector(self.folder / "x.mtx"), [3, 2])

    def test_a_system_of_a_dump(self):
        matrix, rhs = grid_matrix(2, side=3), np.arange(18.0)
        export = self.write_export(2, [(matrix, rhs), (2 * matrix, -rhs)])
        self.run_program("convert", export, "a.mtx", "--system", 1, "--rhs-output", "b.mtx")
        np.testing.assert_array_equal(scipy.io.mmread(str(self.folder / "a.mtx")).toarray(), 2 * matrix.toarray())
        np.testing.assert_array_equal(read_vector(self.folder / "b.mtx"), -rhs)
        self.assert_refused("holds the systems 0 to 1", "info", export, "--system", 2)

    def test_pipes(self):
        data = gzip.compress((self.folder / self.write("a.mtx", grid_matrix(1))).read_bytes())
        for kind in ("petsc", "mtx"):
            command = self.command("convert", "/dev/stdin", "/dev/stdout", "--format", kind)
            data = subprocess.run(command, input=data, capture_output=True, check=True).stdout
        self.assertEqual(data, self.run_program("convert", "a.mtx", "/dev/stdout").stdout)

    def test_standard_output_may_be_appended_to_a_file(self):
        log = self.folder / "log"
        log.write_bytes(b"earlier\n")
        self.run_program("convert", self.write("a.mtx", grid_matrix(1)), "b.petsc")
        with open(log, "ab") as file:
            command = self.command("convert", "a.mtx", "/dev/stdout", "--format", "petsc")
            subprocess.run(command, cwd=self.folder, stdout=file, check=True)
        self.assertEqual(log.read_bytes(), b"earlier\n" + (self.folder / "b.petsc").read_bytes())

    def test_the_block_size_of_an_input_is_never_overwritten(self):
        self.run_program("convert", self.write("a.mtx", grid_matrix(2)), "b.petsc", "--block-size", 2)
        self.assert_refused("overwrite an input, b.petsc.info", "convert", "b.petsc", "b.petsc.gz", "--block-size", 4)
        self.run_program("convert", "b.petsc", "b.petsc.gz")
        self.assertEqual([self.info(name)["block_size"] for name in ("b.petsc", "b.petsc.gz")], [2, 2])

    def test_refusals_leave_no_output(self):
        self.write("a.mtx", grid_matrix(1))
        (self.folder / "bad.mtx").write_text(BANNER + "2 2 2\n1 1 1\n2 2 x\n")
        for words, *arguments in [
            ("OUT is required", "a.mtx"),
            ("bad.mtx:4: the value 'x'", "bad.mtx", "b.mtx"),
            ("overwrite an input", "a.mtx", "./a.mtx"),
            ("named for two outputs", "a.mtx", "b.mtx", "--rhs-output", "./b.mtx"),
            ("names no format", "a.mtx", "b.npz"),
            ("must be mtx or petsc", "a.mtx", "b", "--format", "npz"),
            ("cannot write absent/b.mtx", "bad.mtx", "absent/b.mtx"),
            ("No space left", "a.mtx", "/dev/full"),
            ("holds no right-hand side", "a.mtx", "b.mtx", "--rhs-output", "c.mtx"),
            ("does not divide into blocks of 3 x 3", "a.mtx", "b.mtx", "--block-size", 3),
            ("must be 1 or more", "a.mtx", "b.mtx", "--block-size", 0),
        ]:
            with self.subTest(arguments):
                self.assert_refused(words, "convert", *arguments)
        self.assertEqual(sorted(os.listdir(self.folder)), ["a.mtx", "bad.mtx"])

    def test_a_terminal_gets_progress(self):
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        command = self.command("convert", self.write("a.mtx", grid_matrix(1)), "b.petsc")
        subprocess.run(command, cwd=self.folder, stderr=terminal, check=True)
        os.set_blocking(screen, False)
        self.assertRegex(os.read(screen, 4096), rb"reading a\.mtx.*writing b\.petsc")


class Info(ProgramTest):
    def test_the_figures_are_scipys(self):
        matrix = sparse.random(60, 45, 0.04, random_state=3, format="csr")
        facts = self.info(self.write("a.mtx", matrix))
        lengths, offsets = np.diff(matrix.indptr), matrix.todia().offsets
        expected = dict(rows=60, columns=45, entries=matrix.nnz, symmetry="not square", block_size=None)
        expected.update(shortest_row=0, longest_row=lengths.max(), empty_rows=(lengths == 0).sum())
        expected.update(lower_bandwidth=-offsets.min(), upper_bandwidth=offsets.max())
        expected.update(zero_diagonals=(matrix.diagonal() == 0).sum(), smallest=matrix.data.min())
        self.assertEqual({key: facts[key] for key in expected}, expected)

        storage = facts["storage"]
        self.assertEqual(storage["CSR"]["bytes"], matrix.data.nbytes + matrix.indices.nbytes + matrix.indptr.nbytes)
        self.assertEqual(storage["ELL"]["padding"], (lengths.max() - lengths).sum())
        self.assertEqual(storage["HYB"]["padding"], np.maximum(np.ceil(lengths.mean()) - lengths, 0).sum())
        self.assertEqual(storage["DIA"]["padding"], 60 * len(offsets) - matrix.nnz)
        self.assertEqual([name for name, cost in storage.items() if cost["refused"]], ["DIA"])
        self.assertTrue(self.info("a.mtx", "--block-size", 5)["storage"]["BSR"]["refused"])
        self.assertEqual(self.info("a.mtx", "--block-size", 3)["blocks"], len(matrix.tobsr((3, 3)).indices))

    def test_symmetry(self):
        a = sparse.random(20, 20, 0.2, random_state=4)
        kinds = {"symmetric": a + a.T, "skew-symmetric": a - a.T, "symmetric pattern": a + 2 * a.T, "unsymmetric": a}
        for kind, matrix in kinds.items():
            self.assertEqual(self.info(self.write("a.mtx", matrix))["symmetry"], kind)

    def test_the_likely_block_size_survives_dropped_zeros(self):
        random = np.random.default_rng(5)
        for size in range(1, 7):
            for kept in (1, 0.7):
                matrix = sparse.kron(grid_matrix(1, side=12), np.ones((size, size)), format="csr")
                matrix.data *= random.random(matrix.nnz) < kept
                matrix.eliminate_zeros()
                self.assertEqual(self.info(self.write("a.mtx", matrix))["likely_block_size"], size, kept)
        for matrix in (sparse.diags([1.0] * 11, range(-5, 6), (600, 600)), sparse.coo_matrix(np.ones((12, 12)))):
            self.assertEqual(self.info(self.write("a.mtx", matrix))["likely_block_size"], 1)

    def test_people_get_a_table_and_a_picture(self):
        (self.folder / "a.mtx").write_text(BANNER + "3 3 5\n1 1 1\n2 2 0\n3 3 1\n1 3 2\n1 3 2\n")
        text = self.run_program("info", "a.mtx").stdout.decode()
        for pattern in ("size +3 x 3", "4, of which 1 are zero, after summing 1 dup", "likely 1", r"CSR +64 B +0\n"):
            self.assertRegex(text, pattern)
        self.assertTrue(text.endswith("+------+\n|##  ##|\n|  ##  |\n|    ##|\n+------+\n"), text)
        picture = self.info(self.write("b.mtx", sparse.identity(2400)))["picture"]
        self.assertEqual(picture, [("  " * line + "##").ljust(48) for line in range(24)])


class SavedSystems(ProgramTest):
    def test_a_failure_is_described_and_converted(self):
        matrix, rhs = grid_matrix(2), np.arange(128.0)
        files = self.write("a.mtx", matrix), self.write("b.mtx", rhs)
        self.solve(*files, "--block-size", 2, "--max-iterations", 1, "--failure-folder", ".", status=1)
        saved = "failure_0000.breccia"
        facts = self.info(saved)
        self.assertEqual([facts[key] for key in ("format", "rows", "block_size")], ["saved system", 128, 2])
        self.assertIn("max_iterations = 1", facts["also_holds"])
        self.run_program("convert", saved, "c.mtx", "--rhs-output", "d.mtx", "--solution-output", "x.mtx")
        np.testing.assert_array_equal(scipy.io.mmread(str(self.folder / "c.mtx")).toarray(), matrix.toarray())
        np.testing.assert_array_equal(read_vector(self.folder / "d.mtx"), rhs)
        np.testing.assert_array_equal(read_vector(self.folder / "x.mtx"), 0 * rhs)
        self.assert_refused("overwrite an input", "convert", saved, saved, "--format", "mtx")

    def test_wells_and_values_that_are_not_finite_are_reported(self):
        well = [1, 0, -1, 1, 0, 1, 5, 1, 6, 1, 7, 0, 0, 0]
        arrays = [np.int32([0, 2, 3]), np.int32([1, 0, 1]), *map(np.float64, ([np.nan, 2, 3], [1, 1], [], [], well))]
        counted = b"".join(struct.pack("<q", array.size) + array.tobytes() for array in arrays)
        (self.folder / "a").write_bytes(b"breccia system 1\n" + struct.pack("<4q", 1, 0, 1, 0) + counted + bytes(8))
        facts = self.info("a")
        self.assertEqual([facts[key] for key in ("non_finite", "smallest", "largest")], [1, 2, 3])
        self.assertRegex(self.run_program("info", "a").stdout.decode(), "(?s)not finite +1 of.*also holds +1 well")
        self.assertRegex(self.run_program("convert", "a", "b.petsc").stderr, "left out: 1 well, .*transpose")


class PublicFiles(ProgramTest):
    def test_what_scipy_reads_gives_its_values(self):
        self.unpack("matrices")
        compared = 0
        for path in sorted(self.folder.glob("matrices/**/*.m*")):
            with self.subTest(path.name):
                if b"complex" in path.read_bytes().lower().split(b"\n")[0]:
                    self.assert_refused("complex values are not supported", "convert", path, "a.mtx")
                    continue
                try:
                    expected = sparse.csr_matrix(scipy.io.mmread(str(path)), dtype=float)
                except (ValueError, TypeError):  # ordinary files, which this SciPy does not know
                    self.run_program("convert", path, "a.mtx")
                    continue
                if not np.isfinite(expected.data).all():
                    self.assert_refused("outside the range of a double", "convert", path, "a.mtx")
                    continue
                self.run_program("convert", path, "a.mtx")
                found = sparse.csr_matrix(scipy.io.mmread(str(self.folder / "a.mtx")))
                self.assertEqual((found.shape, (found != expected).nnz), (expected.shape, 0))
                compared += 1
        self.assertGreaterEqual(compared, 80)


if __name__ == "__main__":
    unittest.main()
