// The reference Wilson operator, straight from its formula. With one lane, a vector is a site.
#include "arch/generic/target.hpp"
#include "arch/scalar/reference.hpp"

namespace ql::arch::scalar {
namespace {

using HalfSpinor = Table<2, colours>;

double sign_of(int projector) { return projector % 2 == 0 ? -1 : 1; }

/// The upper spins of (1 + sign gamma_mu) psi.
HalfSpinor upper_half(int mu, double sign, const Spinor& psi) {
  HalfSpinor half{psi[0], psi[1]};
  for (int s = 0; s < 2; ++s)
    for (int r = 2; r < abi::spins; ++r)
      if (gamma[mu][s][r] != 0.0)
        for (int c = 0; c < colours; ++c) half[s][c] += sign * gamma[mu][s][r] * psi[r][c];
  return half;
}

/// Adds the spinor with these upper spins that sign gamma_mu leaves unchanged.
void add_whole(Spinor& sum, int mu, double sign, const HalfSpinor& half) {
  for (int s = 0; s < 2; ++s) {
    for (int c = 0; c < colours; ++c) sum[s][c] += half[s][c];
    for (int r = 2; r < abi::spins; ++r)
      if (gamma[mu][r][s] != 0.0)
        for (int c = 0; c < colours; ++c) sum[r][c] += sign * gamma[mu][r][s] * half[s][c];
  }
}

template <class Stored>
ColourMatrix read_link(const abi::WilsonHop& args, std::int64_t site, int direction) {
  if (args.link_rows == colours)
    return read<Stored, colours, colours>(args.links, site, direction, abi::directions);
  const auto [a, b] = read<Stored, 2, colours>(args.links, site, direction, abi::directions);
  ColourMatrix u{a, b};
  for (int c = 0; c < colours; ++c) {
    const int next = (c + 1) % colours;
    const int last = (c + 2) % colours;
    u.back()[c] = std::conj(a[next] * b[last] - a[last] * b[next]);
  }
  return u;
}

HalfSpinor operator*(const ColourMatrix& u, const HalfSpinor& half) {
  HalfSpinor result{};
  for (int s = 0; s < 2; ++s)
    for (int a = 0; a < colours; ++a)
      for (int b = 0; b < colours; ++b) result[s][a] += u[a][b] * half[s][b];
  return result;
}

template <class Stored>
Spinor hop_at(const abi::WilsonHop& args, std::int64_t step, int block) {
  const abi::Plan& plan = args.plan;
  Spinor sum{};
  for (int direction = 0; direction < abi::directions; ++direction) {
    const int mu = direction / 2;
    const double sign = args.dagger ? -sign_of(direction) : sign_of(direction);
    const abi::Leg& leg = plan.legs[step * abi::directions + direction];
    const abi::Edge& edge = plan.edges[leg.edge];
    HalfSpinor half;
    if (edge.owners > 0) {
      const std::int64_t index = std::int64_t{plan.halo_sites[leg.halo]} * args.blocks + block;
      half = plan.float_halo ? read<float, 2, colours>(plan.halo, index)
                             : read<Stored, 2, colours>(plan.halo, index);
    } else {
      // It is rounded as one from a halo is, so that a rank boundary changes no bit.
      std::array<std::complex<Arithmetic<Stored>>, abi::half_spinor_size> stored;
      const std::int64_t index = std::int64_t{leg.vector} * args.blocks + block;
      write<Arithmetic<Stored>>(stored.data(), 0,
                                upper_half(mu, sign, read<Stored, abi::spins, colours>(args.in, index)));
      half = read<Arithmetic<Stored>, 2, colours>(stored.data(), 0);
    }
    if (edge.phased)
      for (auto& spin : half)
        for (Complex& entry : spin) entry *= number<Arithmetic<Stored>>(plan.phases, leg.edge, 1, 0);
    if (mu < 3)
      for (auto& spin : half)
        for (Complex& entry : spin) entry *= args.spatial_weight;
    add_whole(sum, mu, sign, read_link<Stored>(args, plan.vectors[step], direction) * half);
  }
  return sum;
}

template <class Stored>
void site_term(const abi::WilsonSite& args, abi::Range sites) {
  for (std::int64_t index = sites.begin * args.blocks; index < sites.end * args.blocks; ++index) {
    Spinor result{};
    add_site_term<Stored>(result, args.term, index / args.blocks,
                          read<Stored, abi::spins, colours>(args.in, index));
    write<Stored>(args.out, index, result);
  }
}

template <class Stored>
void pack(const abi::Pack& args, abi::Range records) {
  for (std::int64_t i = records.begin; i < records.end; ++i)
    for (int block = 0; block < args.blocks; ++block) {
      const abi::FaceRecord& record = args.records[i];
      const Spinor psi =
          read<Stored, abi::spins, colours>(args.field, std::int64_t{record.vector} * args.blocks + block);
      const HalfSpinor half = upper_half(args.projector / 2, sign_of(args.projector), psi);
      const std::int64_t index = std::int64_t{record.sites_before} * args.blocks + block;
      if (args.float_halo) {
        write<float>(args.message, index, half);
      } else {
        write<Stored>(args.message, index, half);
      }
    }
}

}  // namespace

constinit const abi::WilsonKernels wilson{
    .hop = {sweep<double, hop_at<double>>, sweep<float, hop_at<float>>, sweep<Fixed, hop_at<Fixed>>},
    .schur = {},
    .site = {site_term<double>, site_term<float>, site_term<Fixed>},
    .pack = {pack<double>, pack<float>, pack<Fixed>},
};

}  // namespace ql::arch::scalar
