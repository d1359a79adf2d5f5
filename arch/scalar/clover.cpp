// The reference clover term: dense gamma algebra, and Gauss-Jordan elimination with pivoting.
#include <utility>

#include "arch/cpu/target.hpp"
#include "arch/scalar/reference.hpp"
#include "kernels/abi/clover.hpp"
#include "kernels/gauge/paths.hpp"

namespace ql::arch::scalar {
namespace {

constexpr int colours = abi::colours;
constexpr int n = abi::half_spinor_size;

/// Stores the block's Hermitian part.
void write_block(void* field, std::int64_t site, int chirality, const CloverBlock& block) {
  double* to = static_cast<double*>(field) + (2 * site + chirality) * n * n;
  for (int row = 0; row < n; ++row) *to++ = block[row][row].real();
  for (int row = 0; row < n; ++row)
    for (int column = row + 1; column < n; ++column) {
      const Complex entry = 0.5 * (block[row][column] + std::conj(block[column][row]));
      *to++ = entry.real();
      *to++ = entry.imag();
    }
}

/// Adds gamma_mu gamma_nu (Q - Q^dagger) / 8 within one chirality.
void add_plane(CloverBlock& block, int chirality, int mu, int nu, const ColourMatrix& q) {
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      Complex spin;
      for (int k = 0; k < abi::spins; ++k)
        spin += gamma[mu][2 * chirality + i / colours][k] * gamma[nu][k][2 * chirality + j / colours];
      block[i][j] += spin * (q[i % colours][j % colours] - std::conj(q[j % colours][i % colours])) / 8.0;
    }
}

void assemble(const abi::PathSum& args, abi::Range steps) {
  using Matrices = kernels::Matrices<kernels::Complex64>;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    double leaves[abi::planes * Matrices::words];
    kernels::sum_paths_at<kernels::Complex64, kernels::Rounding::same_everywhere>(
        args, step, [&](int plane, const auto& sum) { Matrices::write(leaves, plane, sum); });
    for (int chirality = 0; chirality < 2; ++chirality) {
      CloverBlock block{};
      int plane = 0;
      for (int mu = 0; mu < 4; ++mu)
        for (int nu = mu + 1; nu < 4; ++nu)
          add_plane(block, chirality, mu, nu, read<double, colours, colours>(leaves, plane++));
      write_block(args.out, args.table.vectors[step], chirality, block);
    }
  }
}

CloverBlock inverse_of(CloverBlock a) {
  CloverBlock inverse{};
  for (int k = 0; k < n; ++k) inverse[k][k] = 1;
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    for (int row = k + 1; row < n; ++row)
      if (std::norm(a[row][k]) > std::norm(a[pivot][k])) pivot = row;
    std::swap(a[k], a[pivot]);
    std::swap(inverse[k], inverse[pivot]);
    const Complex scale = 1.0 / a[k][k];
    for (int column = 0; column < n; ++column) {
      a[k][column] *= scale;
      inverse[k][column] *= scale;
    }
    for (int row = 0; row < n; ++row) {
      if (row == k) continue;
      const Complex multiple = a[row][k];
      for (int column = 0; column < n; ++column) {
        a[row][column] -= multiple * a[k][column];
        inverse[row][column] -= multiple * inverse[k][column];
      }
    }
  }
  return inverse;
}

CloverBlock product_of(const CloverBlock& a, const CloverBlock& b) {
  CloverBlock product{};
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k) product[i][j] += a[i][k] * b[k][j];
  return product;
}

void invert_doublet(const abi::CloverInvert& args, std::int64_t site, int chirality) {
  abi::DiagonalTerm term = args.term;
  const CloverBlock upper = site_block<double>(term, site, chirality);
  term.twisted_mass *= -1;
  CloverBlock determinant = product_of(upper, site_block<double>(term, site, chirality));
  for (int k = 0; k < n; ++k) determinant[k][k] -= term.flavour_mixing * term.flavour_mixing;
  const CloverBlock inverse = inverse_of(determinant);
  write_block(args.twisted_out, site, chirality, inverse);
  write_block(args.out, site, chirality, product_of(upper, inverse));
}

void invert(const abi::CloverInvert& args, abi::Range sites) {
  for (std::int64_t site = sites.begin; site < sites.end; ++site)
    for (int chirality = 0; chirality < 2; ++chirality) {
      if (args.doublet) {
        invert_doublet(args, site, chirality);
        continue;
      }
      CloverBlock inverse = inverse_of(site_block<double>(args.term, site, chirality));
      write_block(args.out, site, chirality, inverse);
      if (args.twisted_out == nullptr) continue;
      for (auto& row : inverse)
        for (Complex& entry : row) entry *= -i_gamma5(chirality);
      write_block(args.twisted_out, site, chirality, inverse);
    }
}

/// The Taylor series, term by term, without its first.
CloverBlock exponential_minus_one(const CloverBlock& x) {
  CloverBlock sum{};
  CloverBlock term = x;
  for (int order = 2;; ++order) {
    double square = 0;
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        sum[i][j] += term[i][j];
        square += std::norm(term[i][j]);
        term[i][j] /= order;
      }
    if (order == 2 && square > abi::largest_exponent * abi::largest_exponent)
      return {{{abi::failed_exponential}}};
    if (!(square > 1e-36)) return sum;
    term = product_of(term, x);
  }
}

void exponentiate(const abi::CloverExponential& args, abi::Range sites) {
  for (std::int64_t site = sites.begin; site < sites.end; ++site)
    for (int chirality = 0; chirality < 2; ++chirality)
      write_block(args.out, site, chirality,
                  exponential_minus_one(site_block<double>(args.exponent, site, chirality)));
}

}  // namespace

constinit const abi::CloverKernels clover{.assemble = assemble, .invert = invert, .exponentiate = exponentiate};

}  // namespace ql::arch::scalar
