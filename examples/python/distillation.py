"""Distillation: the low modes of the Laplacian on each time slice, perambulators, and mesons made from them."""

import numpy

import quarkline as ql

L, T = 4, 8
MODES = 6
GAMMA_5 = ql.GAMMA[15]

lattice = ql.Lattice((L, L, L, T))


def perambulators(gauge: ql.Gauge, source_times: list[int]) -> numpy.ndarray:
    """V(t)^dagger M^-1 V(t0), as [t0][t][mode][spin][source's mode][source's spin]."""
    laplacian = ql.Operator(gauge, action="laplacian", stout_steps=4, rho=0.12, smear_dims=3)
    # Vector i holds mode i of every time slice.
    _, modes = ql.Solver(laplacian, tolerance=1e-12).eigensolve(MODES)

    op = ql.Operator(gauge, action="clover", kappa=0.125, csw=1.5)
    solver = ql.Solver(op, tolerance=1e-12)
    result = []
    for time in source_times:
        sources = op.zeros(MODES * 4)
        sources[:, time] = numpy.einsum("izyxc,rs->irzyxsc", modes[:, time], numpy.eye(4)).reshape(-1, L, L, L, 4, 3)
        solutions = solver.solve(sources).reshape(MODES, 4, T, L, L, L, 4, 3)
        result.append(numpy.einsum("itzyxc,jrtzyxsc->tisjr", modes.conj(), solutions))
    return numpy.array(result)


def meson(tau: numpy.ndarray, gamma: numpy.ndarray) -> numpy.ndarray:
    """The correlator of psibar gamma psi at rest. Hermiticity gives the antiquark's perambulator."""
    return numpy.einsum("tiajd,ab,tibjc,cd->t", tau.conj(), GAMMA_5 @ gamma, tau, gamma @ GAMMA_5, optimize=True).real


gauge = ql.Gauge(lattice)
gauge.heatbath(beta=5.7, updates=20)
from_0, from_3 = perambulators(gauge, [0, 3])
pion, rho = meson(from_0, GAMMA_5), meson(from_0, ql.GAMMA[1])
print("pion:", pion)
print("rho: ", rho)

# No meson's correlator exceeds the pion's, which falls towards the middle of the lattice.
assert ((rho > 0) & (rho < pion)).all()
assert (numpy.diff(pion[: T // 2]) < 0).all()

# The quark that goes from time 3 to time 0 was solved for on its own, yet is the adjoint of the one that goes to 3.
mirrored = numpy.einsum("ab,jcib,cd->iajd", GAMMA_5, from_0[3].conj(), GAMMA_5)
assert abs(from_3[0] - mirrored).max() < 1e-9 * abs(mirrored).max()

# The modes and the perambulators change under a gauge transformation g, but the correlators do not.
random = numpy.random.default_rng(1)
g = numpy.linalg.qr(random.normal(size=(T, L, L, L, 3, 3)) + 1j * random.normal(size=(T, L, L, L, 3, 3)))[0]
g /= numpy.linalg.det(g)[..., None, None] ** (1 / 3)
ahead = numpy.stack([numpy.roll(g, -1, axis=3 - mu) for mu in range(4)], axis=4)
transformed = ql.Gauge(lattice, g[..., None, :, :] @ gauge.links() @ ahead.conj().swapaxes(-1, -2))
assert abs(meson(perambulators(transformed, [0])[0], GAMMA_5) / pion - 1).max() < 1e-7
