"""Runs breccia-brusselator, which BRECCIA_BRUSSELATOR names, and checks every batch against SciPy.

BRECCIA_BATCHES sets the number of batches for the batched solvers.
"""

import functools
import json
import os
import subprocess
import unittest

import numpy as np
from scipy.integrate import solve_ivp

PROGRAM = os.environ["BRECCIA_BRUSSELATOR"]
BATCHES = int(os.environ.get("BRECCIA_BATCHES", 301))

# For each reactor: its start, a, b, epsilon, and its known state at t = 10.
REACTORS = [
    ((3.9, 1.1, 2.8), 1.2, 2.5, 1e-5, (1.06496983, 2.59595579, 2.49997338)),
    ((3.0, 3.0, 3.5), 0.5, 3.0, 5e-4, (0.15690126, 5.32232972, 2.99976467)),
    ((1.2, 3.1, 3.0), 1.0, 3.5, 5e-6, (0.30559916, 3.65738244, 3.49999465)),
]


@functools.cache
def end_state_by_epsilon(reactor):
    """Polynomials through tight integrations. The state at t = 10 is nearly linear in epsilon."""
    start, a, b, _, _ = REACTORS[reactor]

    def end_state(epsilon):
        def rates(_, y):
            u, v, w = y
            return a - (w + 1) * u + v * u * u, w * u - v * u * u, (b - w) / epsilon - w * u

        return solve_ivp(rates, (0, 10), start, method="LSODA", rtol=1e-11, atol=1e-13).y[:, -1]

    nodes = np.linspace(4e-6, 6e-4, 5)
    fits = [np.polynomial.Polynomial.fit(nodes, each, 4) for each in np.transpose([end_state(e) for e in nodes])]
    return lambda epsilons: np.transpose([fit(epsilons) for fit in fits])


def run(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, timeout=300)


class Brusselator(unittest.TestCase):
    def report(self, *arguments):
        done = run("--json", *arguments)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)

    def check_every_test_type(self, solver, batches):
        for test_type in range(8):
            with self.subTest(test_type=test_type):
                report = self.report("--solver", solver, "--test-type", test_type, "--batches", batches)
                kinds, epsilons, states = (np.array(report[key]) for key in ("reactor", "epsilon", "final_state"))
                self.assertEqual(states.shape, (batches, 3))
                self.assertEqual(set(kinds), {0, 1, 2} if test_type % 4 == 3 else {test_type % 4})
                if test_type < 4:
                    np.testing.assert_array_equal(epsilons, np.array([each[3] for each in REACTORS])[kinds])
                else:
                    self.assertGreater(len(set(epsilons)), 0.99 * batches)
                for reactor in set(kinds):
                    own = kinds == reactor
                    expected = REACTORS[reactor][4] if test_type < 4 else end_state_by_epsilon(reactor)(epsilons[own])
                    np.testing.assert_allclose(states[own] / expected, 1, rtol=1e-4)

    def test_the_reference_agrees_with_the_known_states(self):
        for reactor, (*_, epsilon, known) in enumerate(REACTORS):
            np.testing.assert_allclose(end_state_by_epsilon(reactor)(epsilon), known, rtol=1e-7)

    def test_lu(self):
        self.check_every_test_type("lu", BATCHES)

    def test_gmres(self):
        self.check_every_test_type("gmres", BATCHES)

    def test_bicgstab(self):
        self.check_every_test_type("bicgstab", BATCHES)

    def test_spgmr(self):
        self.check_every_test_type("spgmr", 20)

    def test_spgmr_with_difference_quotients(self):
        self.check_every_test_type("spgmr-dq", 20)

    def test_a_seed_repeats(self):
        first, again, other = (self.report("--test-type", 7, "--seed", seed)["final_state"] for seed in (5, 5, 6))
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_the_table_has_samples_and_statistics(self):
        done = run("--batches", 1, "--test-type", 1)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stdout, r" 0 +3\.0+ +3\.0+ +3\.50+\n(.*\n){9}.* 10 +0\.156\d+ +5\.322\d+ +2\.9997\d+\n")
        self.assertRegex(done.stdout, r"\nsteps +[1-9]\d+\n")

    def test_a_failed_integration_gives_no_state(self):
        done = run("--max-steps", 20, "--json")
        self.assertEqual(done.returncode, 1)
        self.assertIn("CV_TOO_MUCH_WORK", done.stderr)
        self.assertEqual(json.loads(done.stdout)["final_state"], [])

    def test_bad_arguments_are_refused(self):
        for flag, value in [
            ("--batches", 0),
            ("--batches", 2_000_000_000),
            ("--batches", "many"),
            ("--test-type", 8),
            ("--test-type", -1),
            ("--solver", "magma"),
            ("--max-steps", 0),
        ]:
            done = run(flag, value)
            self.assertEqual((done.returncode, done.stdout), (2, ""))
            self.assertIn(str(value), done.stderr)


if __name__ == "__main__":
    unittest.main()
