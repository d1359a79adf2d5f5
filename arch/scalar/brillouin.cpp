// The reference Brillouin operator, one neighbour at a time. With one lane, a vector is a site.
#include <algorithm>

#include "arch/cpu/target.hpp"
#include "arch/scalar/reference.hpp"
#include "kernels/abi/brillouin.hpp"

namespace ql::arch::scalar {
namespace {

/// sum += (1 + slope gamma . offset) psi
void add_mixed(Spinor& sum, double slope, const int (&offset)[4], const Spinor& psi) {
  for (int s = 0; s < abi::spins; ++s)
    for (int r = 0; r < abi::spins; ++r) {
      Complex entry = s == r ? 1 : 0;
      for (int mu = 0; mu < 4; ++mu) entry += slope * offset[mu] * gamma[mu][s][r];
      if (entry != 0.0)
        for (int c = 0; c < colours; ++c) sum[s][c] += entry * psi[r][c];
    }
}

template <class Real>
Spinor hopping_term_at(const abi::BrillouinStencil& args, std::int64_t step, int block) {
  Spinor sum{};
  for (int i = 0; i < args.table.neighbours_per_step; ++i) {
    const abi::Neighbour& neighbour = args.table.neighbours[step * args.table.neighbours_per_step + i];
    const bool forward = i % 2 == 0;
    const ColourMatrix u =
        forward
            ? read<Real, colours, colours>(args.links, args.table.vectors[step], i / 2, abi::brillouin_links)
            : fetch<Real, colours>(args.link_table, args.links, neighbour, i / 2, abi::brillouin_links);
    const Spinor psi = fetch<Real, abi::spins>(args.table, args.in, neighbour, block, args.blocks);
    Spinor carried{};
    for (int s = 0; s < abi::spins; ++s)
      for (int a = 0; a < colours; ++a)
        for (int b = 0; b < colours; ++b) carried[s][a] += (forward ? u[a][b] : std::conj(u[b][a])) * psi[s][b];
    const auto& offset = abi::brillouin_offsets.along[i / 2];
    const double slope = abi::brillouin_slope * (1 << std::ranges::count(offset, 0));
    add_mixed(sum, forward == args.dagger ? slope : -slope, offset, carried);
  }
  return sum;
}

}  // namespace

constinit const abi::BrillouinKernels brillouin{
    .dslash = {sweep<double, hopping_term_at<double>>, sweep<float, hopping_term_at<float>>},
    .pack_spinors = {pack_rows<double, abi::spins>, pack_rows<float, abi::spins>},
    .pack_links = {pack_rows<double, colours>, pack_rows<float, colours>},
};

}  // namespace ql::arch::scalar
