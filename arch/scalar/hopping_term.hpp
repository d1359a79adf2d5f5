// The reference Wilson hopping term, straight from its formula. With one lane, a vector is a site.
#pragma once

#include "arch/scalar/reference.hpp"

namespace ql::arch::scalar {

using HalfSpinor = Table<2, colours>;

inline double sign_of(int projector) { return projector % 2 == 0 ? -1 : 1; }

/// The upper spins of (1 + sign gamma_mu) psi.
inline HalfSpinor upper_half(int mu, double sign, const Spinor& psi) {
  HalfSpinor half{psi[0], psi[1]};
  for (int s = 0; s < 2; ++s)
    for (int r = 2; r < abi::spins; ++r)
      if (gamma[mu][s][r] != 0.0)
        for (int c = 0; c < colours; ++c) half[s][c] += sign * gamma[mu][s][r] * psi[r][c];
  return half;
}

/// Reconstructs the spinor psi that has these upper spins and obeys sign gamma_mu psi = psi, and adds it to the
/// sum.
inline void add_whole(Spinor& sum, int mu, double sign, const HalfSpinor& half) {
  for (int s = 0; s < 2; ++s) {
    for (int c = 0; c < colours; ++c) sum[s][c] += half[s][c];
    for (int r = 2; r < abi::spins; ++r)
      if (gamma[mu][r][s] != 0.0)
        for (int c = 0; c < colours; ++c) sum[r][c] += sign * gamma[mu][r][s] * half[s][c];
  }
}

template <class Stored>
ColourMatrix read_link(const abi::WilsonStencil& args, std::int64_t site, int direction) {
  if (args.link_rows == colours)
    return read<Stored, colours, colours>(args.links, site, direction, abi::directions);
  return completed(read<Stored, 2, colours>(args.links, site, direction, abi::directions));
}

/// input(index) is the block of the field that H acts on.
template <class Stored, class Input>
Spinor hopping_term_at(const abi::WilsonStencil& args, std::int64_t step, int block, const Input& input) {
  const abi::StencilTable& table = args.table;
  Spinor sum{};
  for (int direction = 0; direction < abi::directions; ++direction) {
    const int mu = direction / 2;
    const double sign = args.dagger ? -sign_of(direction) : sign_of(direction);
    const abi::Neighbour& neighbour = table.neighbours[step * abi::directions + direction];
    HalfSpinor half = read_neighbour<Stored, 2>(table, neighbour, block, args.blocks, [&](std::int64_t index) {
      return upper_half(mu, sign, input(index));
    });
    for (auto& spin : half)
      for (Complex& entry : spin) entry *= args.weights.of[args.dagger ? direction ^ 1 : direction];
    add_whole(sum, mu, sign, read_link<Stored>(args, table.vectors[step], direction) * half);
  }
  return sum;
}

template <class Stored, class Input>
void pack_halves(const abi::Pack& args, abi::Range records, const Input& input) {
  pack_blocks<Stored>(args, records, [&](std::int64_t index) {
    return upper_half(args.projector / 2, sign_of(args.projector), input(index));
  });
}

template <class Stored>
Spinor plain_hopping_term_at(const abi::WilsonStencil& args, std::int64_t step, int block) {
  return hopping_term_at<Stored>(args, step, block,
                                 [&](std::int64_t index) { return read_spinor<Stored>(args.in, index); });
}

template <class Stored>
void plain_pack(const abi::Pack& args, abi::Range records) {
  pack_halves<Stored>(args, records,
                      [&](std::int64_t index) { return read_spinor<Stored>(args.field, index); });
}

}  // namespace ql::arch::scalar
