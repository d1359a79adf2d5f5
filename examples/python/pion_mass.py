"""The masses of the pion and the rho on a small quenched ensemble, with errors from pyerrors."""

import numpy
import pyerrors

import quarkline as ql

L, T = 6, 16
CONFIGURATIONS = 20
PLATEAU = [5, 7]

lattice = ql.Lattice((L, L, L, T))
gauge = ql.Gauge(lattice)
gauge.heatbath(beta=5.7, updates=30)

# The operator and the solver follow every later update of the links.
op = ql.Operator(gauge, action="wilson", kappa=0.15)
solver = ql.Solver(op, tolerance=1e-9)

# A point source at the origin for each spin and colour, smeared so that the ground state soon dominates.
point = op.zeros(12)
point[:, 0, 0, 0, 0] = numpy.eye(12).reshape(12, 4, 3)

pions, rhos = [], []
for _ in range(CONFIGURATIONS):
    gauge.heatbath(beta=5.7, updates=3)
    propagator = solver.solve(ql.smear(op, point, width=2, steps=10, slice=0))
    mesons = ql.mesons(lattice, propagator, propagator).real
    pions.append(mesons[15, 15])
    rhos.append((mesons[1, 1] + mesons[2, 2] + mesons[4, 4]) / 3)


def mass_of(history: list[numpy.ndarray]) -> pyerrors.Obs:
    """The plateau of the effective mass. The Gamma method allows for autocorrelation."""
    correlator = pyerrors.Corr([pyerrors.Obs([samples], ["quenched"]) for samples in numpy.transpose(history)])
    effective = correlator.symmetric().m_eff("cosh")
    effective.gamma_method()
    mass = effective.plateau(PLATEAU, method="avg")
    mass.gamma_method()
    return mass


pion, rho = mass_of(pions), mass_of(rhos)
splitting = rho - pion
splitting.gamma_method()
print(f"a m_pi = {pion}, a m_rho = {rho}, and their difference is {splitting}")

# The pion is the lightest meson. The two masses are correlated, so their difference is better known than either.
assert 0 < pion.dvalue < 0.05 * pion.value
assert splitting.value > 3 * splitting.dvalue
