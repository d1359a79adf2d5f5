"""The proton's three-point function with the conserved vector current, from sequential sources through the sink.

The current is conserved on every configuration, so the charges 2 and 1 of the up and the down quarks come out to the
tolerance of the solver.
"""

import numpy

import quarkline as ql

L, T = 4, 12
SINK = 5
KAPPA = 0.125
ONE, GAMMA_X, GAMMA_Z, GAMMA_T = ql.GAMMA[[0, 1, 4, 8]]

lattice = ql.Lattice((L, L, L, T))
gauge = ql.Gauge(lattice)
gauge.heatbath(beta=5.7, updates=20)
op = ql.Operator(gauge, action="clover", kappa=KAPPA, csw=1.5)


def smeared(quarks: numpy.ndarray, time: int) -> numpy.ndarray:
    return ql.smear(op, quarks, width=1.5, steps=8, slice=time)


point = op.zeros(12)
point[:, 0, 0, 0, 0] = numpy.eye(12).reshape(12, 4, 3)
propagator = ql.Solver(op, tolerance=1e-13).solve(smeared(point, 0))
at_sink = smeared(propagator, SINK)

# The two-point function, projected to positive parity by (1 + gamma_t) / 2.
proton = ql.baryons(lattice, at_sink, at_sink).proton
two_point = (proton[0, SINK] + proton[8, SINK]) / 2

# The proton is eps_abc (d_a^T gamma_x gamma_z u_b) u_c. Each quark's spin and colour make one index of the vertex.
epsilon = numpy.cross(numpy.eye(3)[:, None], numpy.eye(3))
vertex = numpy.einsum("abc,ij,ks->iajbkcs", epsilon, GAMMA_X @ GAMMA_Z, ONE).reshape(12, 12, 12, 4)
# Either up quark of the source can reach either one of the sink.
sink = vertex - vertex.swapaxes(1, 2)
source = sink @ (ONE + GAMMA_T) / 2

# A sequential source is the two-point function with one quark line left open. Capitals are indices of the source.
line = at_sink[:, SINK].reshape(12, L**3, 12)
in_turn = ["einsum_path", (0, 1), (0, 2), (0, 1)]
open_lines = {
    "up": numpy.einsum("ijks,Ixi,Kxk,IJKs->Jxj", sink, line, line, source, optimize=in_turn),
    "down": numpy.einsum("ijks,Jxj,Kxk,IJKs->Ixi", vertex, line, line, source, optimize=in_turn),
}

adjoint_solver = ql.Solver(op, tolerance=1e-13, dagger=True)
for (flavour, open_line), number in zip(open_lines.items(), (2, 1), strict=True):
    sources = op.zeros(12)
    sources[:, SINK] = open_line.conj().reshape(12, L, L, L, 4, 3)
    sequential = adjoint_solver.solve(smeared(sources, SINK))

    # J_t(x) = kappa [psibar(x + t) (1 + gamma_t) U^dagger psi(x) - psibar(x) (1 - gamma_t) U psi(x + t)]
    onward = ql.contract(op, ql.shift(op, sequential, "t"), propagator).sum(axis=0)
    back = ql.contract(op, sequential, ql.shift(op, propagator, "t")).sum(axis=0)
    ratio = KAPPA * (onward[0] + onward[8] - back[0] + back[8]) / two_point

    # A little of the charge travels the other way round the lattice, and is seen beyond the sink.
    charge = ratio[:SINK] - ratio[-1]
    print(f"{flavour} quarks between source and sink: {numpy.round(charge.real, 9)}")
    assert abs(charge - number).max() < 1e-8
