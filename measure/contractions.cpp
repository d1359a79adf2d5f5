#include "measure/contractions.hpp"

#include "lattice/geometry/phases.hpp"
#include "lattice/layout/spin_basis.hpp"

namespace ql {
namespace {

constexpr int spins = abi::spins;
constexpr int gamma5_number = gamma_count - 1;

/// A product of gamma matrices has one entry in each row.
struct SparseGamma {
  explicit SparseGamma(const Eigen::Matrix4cd& matrix) {
    for (int row = 0; row < spins; ++row) {
      matrix.row(row).cwiseAbs2().maxCoeff(&columns[row]);
      entries[row] = matrix(row, columns[row]);
    }
  }

  /// The sum of entry [a][b] times number(a, b).
  template <class NumberOf>
  Complex contracted(const NumberOf& number) const {
    Complex sum = 0;
    for (int row = 0; row < spins; ++row) sum += entries[row] * number(row, columns[row]);
    return sum;
  }

  std::array<int, spins> columns{};
  std::array<Complex, spins> entries;
};

/// left Gamma_n right, for each n.
std::vector<SparseGamma> gammas_between(int left, int right) {
  std::vector<SparseGamma> gammas;
  gammas.reserve(gamma_count);
  for (int n = 0; n < gamma_count; ++n)
    gammas.emplace_back(gamma_matrix(left) * gamma_matrix(n) * gamma_matrix(right));
  return gammas;
}

void ensure_propagator(FieldView field) {
  ensure(field.shape() == FieldShape{.sources = abi::spinor_size},
         "a propagator has a spinor for each component");
}

std::vector<Complex> baryon(FieldView up, FieldView down, const Eigen::Matrix4cd& g, double direct,
                            double exchange, std::span<const Momentum> momenta) {
  if (abi::colours != 3) fail(Status::unsupported, "the nucleon and the delta need three colours");
  ensure_propagator(up);
  ensure_propagator(down);
  abi::BaryonContraction args{{}, up.data(), down.data(), {}, direct, exchange};
  const SparseGamma diquark(g);
  for (int row = 0; row < spins; ++row) {
    args.diquark[row].column = diquark.columns[row];
    set_parts(args.diquark[row].entry, diquark.entries[row]);
  }
  const MomentumTable open =
      SliceAlgebra(up.lattice())
          .sums(1, spins * spins, momenta, [&](const abi::SliceSums& over, int, int, Range items) {
            abi::BaryonContraction own = args;
            own.over = over;
            up.lattice().backend().measure->baryon(own, items);
          });
  const std::vector<SparseGamma> gammas = gammas_between(0, 0);
  std::vector<Complex> result;
  for (int p = 0; p < open.momenta(); ++p)
    for (const SparseGamma& gamma : gammas)
      for (int t = 0; t < open.times(); ++t)
        result.push_back(
            gamma.contracted([&](int source, int sink) { return open(0, p, t)[sink * spins + source]; }));
  return result;
}

}  // namespace

Eigen::Matrix4cd gamma_matrix(int n) {
  const auto gammas = gammas_of(NamedBasis::degrand_rossi);
  Eigen::Matrix4cd product = Eigen::Matrix4cd::Identity();
  for (int mu = 0; mu < axes; ++mu)
    if ((n >> mu & 1) != 0) product *= Eigen::Matrix4cd::Map(gammas[mu][0].data()).transpose();
  return product;
}

std::vector<Complex> bilinears(FieldView x, FieldView y, std::span<const Momentum> momenta) {
  const FieldShape& shape = x.shape();
  std::vector<abi::BlockPair> pairs;
  for (int block = 0; block < shape.blocks(); block += shape.ls) pairs.push_back({block, block});
  const MomentumTable open = SliceAlgebra(x.lattice()).spin_products(x, y, pairs, shape.ls, momenta);
  const bool has_spin = shape.components == abi::spinor_size;
  const std::vector<SparseGamma> gammas = gammas_between(0, 0);
  std::vector<Complex> result;
  for (int i = 0; i < shape.sources; ++i)
    for (int p = 0; p < open.momenta(); ++p)
      for (int n = 0; n < (has_spin ? gamma_count : 1); ++n)
        for (int t = 0; t < open.times(); ++t) {
          const auto products = open(i, p, t);
          result.push_back(has_spin
                               ? gammas[n].contracted([&](int a, int b) { return products[a * spins + b]; })
                               : products[0]);
        }
  return result;
}

std::vector<Complex> mesons(FieldView a, FieldView b, std::span<const Momentum> momenta) {
  ensure_propagator(a);
  ensure_propagator(b);
  // There is a pair for each source spin of A and each of B. Its run is the source's colour.
  std::vector<abi::BlockPair> pairs;
  for (int of_a = 0; of_a < spins; ++of_a)
    for (int of_b = 0; of_b < spins; ++of_b) pairs.push_back({of_a * abi::colours, of_b * abi::colours});
  const MomentumTable open = SliceAlgebra(a.lattice()).spin_products(a, b, pairs, abi::colours, momenta);
  const std::vector<SparseGamma> sinks = gammas_between(gamma5_number, 0);
  const std::vector<SparseGamma> sources = gammas_between(0, gamma5_number);
  std::vector<Complex> result;
  for (int p = 0; p < open.momenta(); ++p)
    for (const SparseGamma& sink : sinks)
      for (const SparseGamma& source : sources)
        for (int t = 0; t < open.times(); ++t)
          result.push_back(source.contracted([&](int of_b, int of_a) {
            const auto products = open(of_a * spins + of_b, p, t);
            return sink.contracted([&](int row, int column) { return products[row * spins + column]; });
          }));
  return result;
}

std::vector<Complex> nucleon(FieldView up, FieldView down, std::span<const Momentum> momenta) {
  return baryon(up, down, gamma_matrix(0b0101), 1, 1, momenta);
}

std::vector<Complex> delta(FieldView up, std::span<const Momentum> momenta) {
  const Eigen::Matrix4cd lowering = (gamma_matrix(0b0010) + Complex(0, 1) * gamma_matrix(0b0001)) / 2;
  return baryon(up, up, gamma_matrix(0b1010) * lowering, 3, 6, momenta);
}

}  // namespace ql
