"""Bad input and bad usage give exit status 2, the cause on standard error and nothing on standard output."""

import struct
import subprocess
import unittest

import numpy as np

from harness import ProgramTest, grid_matrix

BANNER = "%%MatrixMarket matrix coordinate real general\n"


class BadInput(ProgramTest):
    def setUp(self):
        super().setUp()
        matrix, rhs = grid_matrix(2, side=2), np.ones(8)
        self.write("a.mtx", matrix)
        self.write("b.mtx", rhs)
        self.export = self.write_export(2, [(matrix, rhs)])

    def test_usage(self):
        self.assert_refused("the commands are solve")
        self.assert_refused("the commands are solve", "a.mtx")
        self.assert_refused("MATRIX is required", "solve")
        for words, *arguments in [
            ("--frobnicate", "--frobnicate"),
            ("--kokkos-frobnicate", "--kokkos-frobnicate"),
            ("Kokkos", "--kokkos-device-id=first"),
            ("c.mtx", "b.mtx", "c.mtx"),
            ("bicgstab, gmres", "--method", "magic"),
            ("--tolerance is '-1'", "--tolerance=-1"),
            ("--tolerance is 'nan'", "--tolerance", "nan"),
            ("--max-iterations is '1.5'", "--max-iterations", "1.5"),
            ("--block-size", "--block-size", "two"),
            ("block size is 8", "--block-size", "8"),
            ("8 rows do not divide into blocks of 3", "--block-size", "3"),
            ("pressure", "--block-size", "2", "--pressure-index", "2"),
            ("amg is for scalar matrices", "--block-size", "2", "--precond", "amg"),
            ("empty", "-o", ""),
        ]:
            with self.subTest(arguments):
                self.assert_refused(words, "solve", "--json", "a.mtx", *arguments)

    def test_config_file(self):
        self.assert_refused("absent.json: No such file", "solve", "a.mtx", "--config", "absent.json")
        for words, config in [
            ("line 2", '{"method":\n gmres}'),
            ("one JSON object", "[1]"),
            ("c.json: unknown option 'tol'; the options are method,", '{"tol": 1e-3}'),
            ("c.json: option restart is '0'", '{"restart": 0}'),
            ("a string or a number", '{"precond": {"type": "cpr"}}'),
        ]:
            with self.subTest(config):
                (self.folder / "c.json").write_text(config)
                self.assert_refused(words, "solve", "a.mtx", "--config", "c.json")

    def test_matrix_file(self):
        self.assert_refused("absent.mtx: No such file", "solve", "absent.mtx")
        for words, contents in [
            ("bad.mtx:3: the value 'nan'", "1 1 1\n1 1 nan\n"),
            ("bad.mtx:3: the file ends", "2 2 2\n1 1 1\n"),
            ("bad.mtx:2: the header promises", "9 9 900000000000\n1 1 1\n"),
            ("bad.mtx:2: the matrix has 2000000000 rows", "2000000000 2000000000 1\n1 1 1\n"),
        ]:
            with self.subTest(contents):
                (self.folder / "bad.mtx").write_text(BANNER + contents)
                self.assert_refused(words, "solve", "bad.mtx")

    def test_huge_promises_from_a_pipe_whose_length_is_unknown(self):
        huge = 2_000_000_000
        for words, contents in [
            ("ends after 1 of its 900000000000 entries", f"{BANNER}{huge} {huge} 900000000000\n1 1 1\n".encode()),
            ("empty rows or columns", f"{BANNER}{huge} {huge} 1\n1 1 1\n".encode()),
            ("ends after 0 of 2000000000 row lengths", struct.pack(">4i", 1211216, huge, huge, huge)),
            ("ends after 0 of 4000000000000000000 values", struct.pack(">4i", 1211216, huge, huge, -1)),
            ("ends after 0 of 2000000000 values", struct.pack(">2i", 1211214, huge)),
        ]:
            with self.subTest(words):
                done = subprocess.run(self.command("info", "/dev/stdin"), input=contents, capture_output=True)
                self.assertEqual(done.returncode, 2)
                self.assertIn(words, done.stderr.decode())

    def test_files_that_do_not_belong_together(self):
        self.assert_refused("7 entries, but the matrix has 8 rows", "solve", "a.mtx", self.write("c.mtx", np.ones(7)))
        self.assert_refused("must be square", "solve", "b.mtx", "a.mtx")
        self.assert_refused("holds neither", "solve", ".")
        self.assert_refused("their own right-hand sides", "solve", self.export, "b.mtx")

    def test_an_input_is_never_overwritten(self):
        (self.folder / "c.json").write_text("{}")
        (self.folder / "link.mtx").symlink_to("a.mtx")
        before = {path: path.read_bytes() for path in self.folder.glob("*.*")}
        for output in ("a.mtx", "./b.mtx", "c.json", "link.mtx"):
            self.assert_refused("overwrite an input", "solve", "a.mtx", "b.mtx", "--config", "c.json", "-o", output)
        self.assertEqual({path: path.read_bytes() for path in self.folder.glob("*.*")}, before)

    def test_the_output_is_checked_before_the_input_is_read(self):
        (self.folder / "bad.mtx").write_text(BANNER)
        self.assert_refused("cannot write absent/x.mtx", "solve", "bad.mtx", "-o", "absent/x.mtx")
        self.assert_refused("Is a directory", "solve", "bad.mtx", "-o", ".")
        self.assert_refused("cannot make the folder", "solve", self.export, "-o", "a.mtx")


if __name__ == "__main__":
    unittest.main()
