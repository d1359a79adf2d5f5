"""Random fields and plain formulas, which use no code of the library."""

import functools

import numpy

# No two extents are equal, so that a mistaken order of the axes shows.
DIMS = (4, 2, 6, 8)
SITES = DIMS[::-1]
GAMMAS = numpy.array(
    [
        [[0, 0, 0, 1j], [0, 0, 1j, 0], [0, -1j, 0, 0], [-1j, 0, 0, 0]],
        [[0, 0, 0, -1], [0, 0, 1, 0], [0, 1, 0, 0], [-1, 0, 0, 0]],
        [[0, 0, 1j, 0], [0, 0, 0, -1j], [-1j, 0, 0, 0], [0, 1j, 0, 0]],
        [[0, 0, 1, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 1, 0, 0]],
    ]
)
PRODUCTS = numpy.array(
    [functools.reduce(numpy.matmul, GAMMAS[[n >> bit & 1 == 1 for bit in range(4)]], numpy.eye(4)) for n in range(16)]
)
IS_ODD = numpy.indices(SITES).sum(axis=0) % 2 == 1


def noise(*shape, seed=1):
    return numpy.random.default_rng(seed).normal(size=(*shape, 2)).view(complex)[..., 0]


def dagger(matrices):
    return matrices.conj().swapaxes(-1, -2)


def algebra(*shape, seed=1):
    """Traceless anti-Hermitian matrices."""
    matrices = noise(*shape, 3, 3, seed=seed)
    matrices = (matrices - dagger(matrices)) / 2
    return matrices - numpy.trace(matrices, axis1=-2, axis2=-1)[..., None, None] * numpy.eye(3) / 3


def exp(generators):
    values, vectors = numpy.linalg.eigh(-1j * generators)
    return vectors * numpy.exp(1j * values)[..., None, :] @ dagger(vectors)


LINKS = exp(0.3 * algebra(*SITES, 4))


def shifted(psi, mu, step, links=LINKS):
    """The covariant shift of [t][z][y][x][spin][colour], antiperiodic in time."""
    u = links[..., mu, :, :].copy()
    if mu == 3:
        u[-1] *= -1
    if step == 1:
        return numpy.roll(psi, -1, 3 - mu) @ u.swapaxes(-1, -2)
    return numpy.roll(psi @ u.conj(), 1, 3 - mu)


def hop(psi):
    return sum((numpy.eye(4) - step * GAMMAS[mu]) @ shifted(psi, mu, step) for mu in range(4) for step in (1, -1))


def wilson(psi, mass):
    return (4 + mass) * psi - hop(psi) / 2


def laplacian(psi):
    return sum(shifted(psi, mu, step) - psi for mu in range(3) for step in (1, -1))


def plaquette(links, mu, nu):
    """The mean of Re tr P / 3 in one plane."""
    u, v = links[..., mu, :, :], links[..., nu, :, :]
    loops = u @ numpy.roll(v, -1, 3 - mu) @ dagger(v @ numpy.roll(u, -1, 3 - nu))
    return numpy.trace(loops, axis1=-2, axis2=-1).real.mean() / 3


def half(psi, is_odd):
    """The sites of one parity."""
    return psi[is_odd == IS_ODD].reshape(*SITES[:3], SITES[3] // 2, *psi.shape[4:])


def assert_near(found, expected, tolerance=1e-12):
    found, expected = numpy.asarray(found), numpy.asarray(expected)
    assert found.shape == expected.shape, (found.shape, expected.shape)
    difference, size = numpy.linalg.norm((found - expected).ravel()), numpy.linalg.norm(expected.ravel())
    assert size > 0 and difference <= tolerance * size, (difference, size)
