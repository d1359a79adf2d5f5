#include "solvers/multigrid/prolongator.hpp"

#include <Eigen/Cholesky>
#include <map>
#include <numeric>

#include "solvers/multigrid/site_matrices.hpp"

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
    for (const Sites parity : parities_in(basis_)) bundles_[static_cast<int>(parity)] = bundles_of(parity);
  });
  renew([](FieldSpan) {});
}

void Prolongator::renew(FunctionRef<void(FieldSpan)> fill) {
  fill(basis_);
  orthonormalise_in_aggregates();
  orthonormalise_given();
}

Prolongator::Bundles Prolongator::bundles_of(Sites parity) const {
  using Indices = std::vector<std::int32_t>;
  const Tiling& tiling = basis_.tiling();
  const Team& team = basis_.lattice().team();
  Indices vectors;
  Indices first_vectors{0};
  Indices aggregates;
  std::vector<Range> shares;
  for (int part = 0; part < team.parts(); ++part) {
    std::map<Indices, Indices> alike;
    const Range mine = team.share(tiling.vectors(), part);
    for (std::int64_t vector = mine.begin; vector < mine.end; ++vector) {
      Indices of_lanes(tiling.lanes(), -1);
      for (int lane = 0; lane < tiling.live_lanes(); ++lane)
        of_lanes[lane] = aggregates_.index_holding(tiling.lane_site(tiling.first_site(parity, vector), lane));
      alike[of_lanes].push_back(static_cast<std::int32_t>(vector));
    }
    shares.push_back({std::ssize(first_vectors) - 1, std::ssize(first_vectors) - 1 + std::ssize(alike)});
    for (const auto& [of_lanes, bundle] : alike) {
      aggregates.insert(aggregates.end(), of_lanes.begin(), of_lanes.end());
      vectors.insert(vectors.end(), bundle.begin(), bundle.end());
      first_vectors.push_back(static_cast<std::int32_t>(vectors.size()));
    }
  }
  vectors.push_back(0);

  // Spare lanes sort first, and so come before the start of the first aggregate.
  Indices members(aggregates.size());
  std::iota(members.begin(), members.end(), 0);
  const auto aggregate_of = [&](std::int32_t member) { return aggregates[member]; };
  std::ranges::sort(members, {}, [&](std::int32_t member) { return std::pair(aggregates[member], member); });
  Indices first_members(aggregates_.vectors() + 1);
  for (int index = 0; index < std::ssize(first_members); ++index)
    first_members[index] =
        static_cast<std::int32_t>(std::ranges::lower_bound(members, index, {}, aggregate_of) - members.begin());
  const abi::Memory& memory = *basis_.lattice().backend().memory;
  return {{memory, vectors}, {memory, first_vectors}, {memory, aggregates},
          {memory, members}, {memory, first_members}, shares};
}

abi::Transfer Prolongator::arguments(Sites parity, FieldView coarse) {
  const int sources = coarse.shape().sources;
  const Bundles& own = bundles_[static_cast<int>(parity)];
  ensure(coarse.shape() == coarse_shape(sources) && !own.shares.empty(),
         "a coarse field suits its prolongator");
  if (sources > weighted_sources_) {
    const std::size_t lanes =
        std::max(bundles_[0].members.bytes(), bundles_[1].members.bytes()) / sizeof(std::int32_t);
    weights_ = coarse.lattice().allocate(lanes * block_bytes(Precision::f32, rows()) * sources);
    weighted_sources_ = sources;
  }
  return {.field = nullptr,
          .basis = basis_[parity].data(),
          .weights = weights_.data(),
          // Only restriction writes the coarse field.
          .coarse = const_cast<std::byte*>(coarse.data()),
          .vectors = own.vectors.as<std::int32_t>(),
          .first_vectors = own.first_vectors.as<std::int32_t>(),
          .aggregates = own.aggregates.as<std::int32_t>(),
          .members = own.members.as<std::int32_t>(),
          .first_members = own.first_members.as<std::int32_t>(),
          .sources = sources,
          .basis_vectors = vectors(),
          .chiralities = chiralities_,
          .pieces = chiralities_ * basis_.shape().ls,
          .piece_size = basis_.shape().components / chiralities_,
          .width = basis_.width(),
          .first_used = 0,
          .used = vectors(),
          .adds = false,
          .triangular = false};
}

abi::Transfer Prolongator::arguments(FieldView fine, Sites parity, FieldView coarse) {
  ensure(fine.shape() == fine_shape(coarse.shape().sources).on(fine.shape().sites),
         "a fine field suits its prolongator");
  abi::Transfer args = arguments(parity, coarse);
  // Only prolongation writes the fine field.
  args.field = const_cast<std::byte*>(fine[parity].data());
  return args;
}

void Prolongator::for_each_share(Sites parity, FunctionRef<void(Range)> work) const {
  basis_.lattice().team().for_each_part(
      [&](int part) { work(bundles_[static_cast<int>(parity)].shares[part]); });
}

void Prolongator::add_lanes(FieldView coarse, const abi::Transfer& args) const {
  for_each_range(coarse, [&](int, Range aggregates) { kernels().add_lanes(args, aggregates); });
}

void Prolongator::restrict_to_coarse(FieldSpan coarse, FieldView fine) {
  zero(coarse);
  for (const Sites parity : parities_in(fine)) {
    const abi::Transfer args = arguments(fine, parity, coarse);
    for_each_share(parity, [&](Range bundles) { kernels().restrict_to_lanes(args, bundles); });
    add_lanes(coarse, args);
  }
}

void Prolongator::prolong(FieldSpan fine, FieldView coarse, Result result) {
  for (const Sites parity : parities_in(fine)) {
    abi::Transfer args = arguments(fine, parity, coarse);
    args.adds = result == Result::added;
    // The basis itself is only ever multiplied by the inverse of a Cholesky factor.
    args.triangular = fine.data() == basis_.data();
    for_each_share(parity, [&](Range bundles) { kernels().prolong(args, bundles); });
  }
}

void Prolongator::prolong_row(FieldSpan fine, FieldView coarse, int row) {
  for (const Sites parity : parities_in(fine)) {
    abi::Transfer args = arguments(fine, parity, coarse);
    args.first_used = row % vectors();
    args.used = 1;
    for_each_share(parity, [&](Range bundles) { kernels().prolong(args, bundles); });
  }
}

void Prolongator::galerkin_term(FieldSpan term, MultigridParts::GalerkinKernel kernel, double diagonal_weight,
                                const abi::LaneMask* lanes) {
  ensure(chiralities_ == 2 && term.shape().sources == rows(), "a Galerkin term has a source for each column");
  zero(term);
  for (const Sites parity : parities) {
    const std::int64_t first = parity == Sites::even ? 0 : basis_.vectors_per_parity();
    const abi::GalerkinTerm args{arguments(parity, term), diagonal_weight, lanes + first * axes, first};
    for_each_share(parity, [&](Range bundles) { kernel(args, bundles); });
    add_lanes(term, args.transfer);
  }
}

void Prolongator::recall(FieldSpan fine, int first) {
  const Field some(fine.lattice(), coarse_shape(fine.shape().sources));
  copy_sources(some, 0, given_, first, std::min(fine.shape().sources, vectors() - first));
  prolong(fine, some, Result::overwritten);
}

void Prolongator::orthonormalise_given() {
  Eigen::MatrixXcd gram = summed_gram(given_, rows());
  // The matrix is positive, and the shift keeps it so despite rounding errors.
  gram.diagonal() *= 1 + 1e-12;
  const Eigen::MatrixXcd identity = Eigen::MatrixXcd::Identity(vectors(), vectors());
  mix_blocks(given_, rows(), Eigen::LLT<Eigen::MatrixXcd>(gram.adjoint()).matrixU().solve(identity));
}

void Prolongator::orthonormalise_in_aggregates() {
  // Each pass orthonormalises the vectors with the Cholesky factor of each aggregate's Gram matrix. With a
  // shift above the rounding error of the sums, the factorisation cannot fail, and each pass still gains a
  // factor of several hundred on the weakest direction.
  constexpr double shift = 1e-5;
  constexpr int most_passes = 12;
  constexpr double defect_limit = 0.1;
  const Field gram(basis_.lattice(), given_.shape());
  for (int pass = 0; pass < most_passes; ++pass) {
    restrict_to_coarse(gram, basis_);
    const double defect = factorise_grams(gram, given_, {chiralities_, defect_limit, shift, pass == 0});
    prolong(basis_, gram, Result::overwritten);
    if (defect <= defect_limit) return;
  }
  fail(Status::singular, "the vectors of multigrid vanish in an aggregate, or are not finite");
}

}  // namespace ql
