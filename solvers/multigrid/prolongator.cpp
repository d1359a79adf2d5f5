#include "solvers/multigrid/prolongator.hpp"

#include <Eigen/Cholesky>
#include <map>

#include "solvers/multigrid/coarse_access.hpp"

namespace ql {
namespace {

std::vector<Sites> parities_in(FieldView field) {
  if (field.shape().sites == Sites::all) return {Sites::even, Sites::odd};
  return {field.shape().sites};
}

}  // namespace

Prolongator::Prolongator(const Aggregates& aggregates, Field vectors, Chirality chirality)
    : aggregates_(aggregates),
      basis_(std::move(vectors)),
      chiralities_(chirality == Chirality::split ? 2 : 1),
      given_(basis_.lattice(),
             aggregates_.shape(chiralities_ * basis_.shape().sources, basis_.shape().sources)) {
  basis_.lattice().comm().together([&] {
    for (const Sites parity : parities_in(basis_)) parities_[static_cast<int>(parity)] = bundles_of(parity);
  });
  orthonormalise();
}

Prolongator::Parity Prolongator::bundles_of(Sites parity) const {
  const Tiling& tiling = basis_.tiling();
  const Team& team = basis_.lattice().team();
  Parity result;
  result.lanes.resize(aggregates_.vectors());
  for (int part = 0; part < team.parts(); ++part) {
    std::map<std::vector<int>, std::vector<std::int32_t>> alike;
    const Range mine = team.share(tiling.vectors(), part);
    for (std::int64_t vector = mine.begin; vector < mine.end; ++vector) {
      std::vector<int> aggregates(tiling.live_lanes());
      for (int lane = 0; lane < tiling.live_lanes(); ++lane)
        aggregates[lane] = aggregates_.index_holding(tiling.lane_site(tiling.first_site(parity, vector), lane));
      alike[aggregates].push_back(static_cast<std::int32_t>(vector));
    }
    result.shares.push_back({std::ssize(result.bundles), std::ssize(result.bundles) + std::ssize(alike)});
    for (const auto& [aggregates, members] : alike) {
      for (int lane = 0; lane < tiling.live_lanes(); ++lane)
        result.lanes[aggregates[lane]].push_back({static_cast<int>(result.bundles.size()), lane});
      result.bundles.push_back(
          {{std::ssize(result.vectors), std::ssize(result.vectors) + std::ssize(members)}, aggregates});
      result.vectors.insert(result.vectors.end(), members.begin(), members.end());
    }
  }
  result.vectors.push_back(0);
  return result;
}

void Prolongator::reserve_weights(int sources) {
  if (sources <= weighted_sources_) return;
  const std::size_t bundles = std::max(parities_[0].bundles.size(), parities_[1].bundles.size());
  weights_ = basis_.lattice().allocate(bundles * block_bytes(Precision::f32, rows()) * sources *
                                       basis_.tiling().lanes());
  // Spare lanes are never set, and must not hold NaN.
  basis_.lattice().backend().memory->zero(weights_.data(), weights_.bytes());
  weighted_sources_ = sources;
}

abi::Transfer Prolongator::transfer(FieldView fine, Sites parity, std::int64_t bundle, Result result) const {
  const FieldShape& shape = fine.shape();
  // Restriction leaves the field as it is.
  return {.field = const_cast<std::byte*>(fine[parity].data()),
          .basis = basis_[parity].data(),
          .weights = weights_.data() +
                     bundle * block_bytes(Precision::f32, rows()) * shape.sources * basis_.tiling().lanes(),
          .vectors = parities_[static_cast<int>(parity)].vectors.data(),
          .sources = shape.sources,
          .basis_vectors = vectors(),
          .chiralities = chiralities_,
          .pieces = chiralities_ * shape.ls,
          .piece_size = shape.components / chiralities_,
          .adds = result == Result::added};
}

void Prolongator::restrict_to_coarse(FieldSpan coarse, FieldView fine) {
  const int sources = fine.shape().sources;
  ensure(coarse.shape() == coarse_shape(sources) && fine.shape() == fine_shape(sources).on(fine.shape().sites),
         "fields suit their prolongator");
  reserve_weights(sources);
  const Lattice& lattice = fine.lattice();
  const VectorFormat format(lattice.backend(), Precision::f32);
  const CoarseAccess<float> sums(coarse, rows());
  zero(coarse);
  for (const Sites parity : parities_in(fine)) {
    const Parity& own = parities_[static_cast<int>(parity)];
    const abi::Transfer first = transfer(fine, parity, 0, Result::overwritten);
    lattice.team().for_each_part([&](int part) {
      for (std::int64_t i = own.shares[part].begin; i < own.shares[part].end; ++i)
        lattice.backend().matrices->restrict_to_coarse(transfer(fine, parity, i, Result::overwritten),
                                                       own.bundles[i].steps);
    });
    aggregates_.for_each([&](const Coord&, int index) {
      for (const Lane& from : own.lanes[index]) {
        const LaneValues weights(static_cast<const float*>(first.weights) +
                                     std::int64_t{from.bundle} * rows() * sources * format.reals(),
                                 format, from.lane);
        for (int source = 0; source < sources; ++source)
          sums.for_each_row(index, source, [&](int row, float& re, float& im) {
            const std::complex<float> weight(weights[row * sources + source]);
            re += weight.real();
            im += weight.imag();
          });
      }
    });
  }
}

void Prolongator::prolong(FieldSpan fine, FieldView coarse, Result result) {
  const int sources = fine.shape().sources;
  ensure(coarse.shape() == coarse_shape(sources) && fine.shape() == fine_shape(sources).on(fine.shape().sites),
         "fields suit their prolongator");
  reserve_weights(sources);
  const Lattice& lattice = fine.lattice();
  const VectorFormat format(lattice.backend(), Precision::f32);
  const CoarseAccess<const float> given(coarse, rows());
  for (const Sites parity : parities_in(fine)) {
    const Parity& own = parities_[static_cast<int>(parity)];
    ensure(!own.shares.empty(), "a field lies on the sites of its prolongator");
    lattice.team().for_each_part([&](int part) {
      for (std::int64_t i = own.shares[part].begin; i < own.shares[part].end; ++i) {
        const abi::Transfer args = transfer(fine, parity, i, result);
        for (int lane = 0; lane < fine.live_lanes(); ++lane) {
          const LaneValues weights(static_cast<float*>(args.weights), format, lane);
          for (int source = 0; source < sources; ++source)
            given.for_each_row(own.bundles[i].aggregates[lane], source, [&](int row, float re, float im) {
              weights.set(row * sources + source, {re, im});
            });
        }
        lattice.backend().matrices->prolong(args, own.bundles[i].steps);
      }
    });
  }
}

void Prolongator::recall(FieldSpan fine, int vector) {
  const Field one(fine.lattice(), coarse_shape(1));
  copy_sources(one, 0, given_, vector, 1);
  prolong(fine, one, Result::overwritten);
}

void Prolongator::orthonormalise() {
  // Each pass orthonormalises the vectors with the Cholesky factor of each aggregate's Gram matrix. With a
  // shift above the rounding error of the sums, the factorisation cannot fail, and each pass still gains a
  // factor of several hundred on the weakest direction.
  constexpr double shift = 1e-5;
  constexpr int most_passes = 12;
  Lattice& lattice = basis_.lattice();
  const int n = vectors();
  const Field gram(lattice, given_.shape());
  Field turned(lattice, basis_.shape());
  const CoarseAccess<float> small(gram, rows());
  const CoarseAccess<float> given(given_, rows());
  const Eigen::MatrixXcd identity = Eigen::MatrixXcd::Identity(n, n);
  for (int pass = 0; pass < most_passes; ++pass) {
    restrict_to_coarse(gram, basis_);
    std::vector<double> defects(aggregates_.vectors());
    aggregates_.for_each([&](const Coord&, int index) {
      Eigen::MatrixXcd factors = small.read(index, 0, n);
      Eigen::MatrixXcd weights = pass > 0 ? given.read(index, 0, n) : identity.replicate(chiralities_, 1);
      for (int first = 0; first < rows(); first += n) {
        Eigen::MatrixXcd square = factors.middleRows(first, n);
        const double defect = square.allFinite() ? (square - identity).norm() : HUGE_VAL;
        defects[index] = std::max(defects[index], defect);
        if (defect > 0.1) square.diagonal() = (1 + shift) * square.diagonal().array() + 1e-30;
        const Eigen::LLT<Eigen::MatrixXcd> cholesky(square);
        factors.middleRows(first, n) = cholesky.matrixU().solve(identity);
        weights.middleRows(first, n) = Eigen::MatrixXcd(cholesky.matrixU()) * weights.middleRows(first, n);
      }
      small.write(index, 0, factors);
      given.write(index, 0, weights);
    });
    prolong(turned, gram, Result::overwritten);
    std::swap(basis_, turned);
    if (lattice.comm().maximum_of(std::ranges::max(defects)) <= 0.1) return;
  }
  fail(Status::singular, "the vectors of multigrid vanish in an aggregate, or are not finite");
}

}  // namespace ql
