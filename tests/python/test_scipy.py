"""Operators in SciPy's solvers."""

import subprocess
import sys
import unittest

import numpy
import scipy.sparse.linalg
from formulas import DIMS, LINKS, SITES, assert_near, noise, wilson

import quarkline as ql

PSI = noise(*SITES, 4, 3)


class SciPy(unittest.TestCase):
    def setUp(self):
        self.op = ql.Operator(ql.Gauge(ql.Lattice(DIMS), LINKS), action="wilson", mass=0.2)

    def test_its_solvers_take_an_operator_as_it_is(self):
        # The second needs the adjoint too.
        for method in (scipy.sparse.linalg.gmres, scipy.sparse.linalg.bicg):
            x, status = method(self.op, PSI.ravel(), rtol=1e-9)
            assert status == 0
            assert_near(wilson(x.reshape(PSI.shape), 0.2), PSI, 1e-8)

    def test_arpack_finds_the_eigenvalues_that_the_library_finds(self):
        values = scipy.sparse.linalg.eigsh(self.op.part("schur-normal"), 2, which="SA", return_eigenvectors=False)
        assert_near(numpy.sort(values), ql.Solver(self.op, system="schur-normal").eigenvalues(2), 1e-8)

    def test_a_linear_operator_takes_columns_and_real_vectors(self):
        matrix = self.op.linear_operator()
        columns = noise(PSI.size, 2)
        assert_near((matrix @ columns).T, [wilson(column.reshape(PSI.shape), 0.2).ravel() for column in columns.T])
        assert_near(columns.conj().T @ (matrix @ columns), (matrix.H @ columns).conj().T @ columns)
        assert_near(matrix @ PSI.real.ravel(), wilson(PSI.real, 0.2).ravel())
        assert_near(self.op @ PSI.ravel(), wilson(PSI, 0.2).ravel())

    def test_the_package_imports_neither_scipy_nor_mpi4py(self):
        program = "import sys, quarkline; assert not {'scipy', 'mpi4py'} & set(sys.modules)"
        subprocess.run([sys.executable, "-c", program], check=True)


if __name__ == "__main__":
    unittest.main()
