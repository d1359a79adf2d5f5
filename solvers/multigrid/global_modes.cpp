#include "solvers/multigrid/global_modes.hpp"

#include <Eigen/QR>
#include <numeric>

#include "solvers/multigrid/coarse_access.hpp"
#include "solvers/multigrid/site_matrices.hpp"

namespace ql {
namespace {

int sites_of(FieldView field) { return static_cast<int>(field.vectors()); }

std::vector<int> indices_of(FieldView field) {
  std::vector<int> all(field.vectors());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

}  // namespace

GlobalModes::GlobalModes(LinearMap matrix, FieldView vectors, int rows, Workspace& workspace)
    : rows_(rows),
      adjoints_(vectors.lattice(), vectors.shape().with_sources(rows)),
      differences_(vectors.lattice(), adjoints_.shape()),
      at_each_site_(vectors.lattice(), sites_of(vectors), indices_of(vectors), ListedProduct::Lists::separate),
      from_first_site_(vectors.lattice(), sites_of(vectors), {0}, ListedProduct::Lists::shared),
      workspace_(workspace) {
  const int half = rows / 2;
  const Field columns(vectors.lattice(), adjoints_.shape());
  // Each vector gives a column for each of its chiralities.
  for (const int first : {0, half}) copy_sources(adjoints_, first, vectors, 0, half);
  place({columns}, {{adjoints_}}, {.rows = rows, .between_chiralities = 0});
  place({adjoints_}, {{columns}}, {.rows = rows, .adjoint = true});
  matrix(differences_, columns, {});
  // On a small grid the columns may be dependent.
  Eigen::CompleteOrthogonalDecomposition<Eigen::MatrixXcd> factors(rows, rows);
  inverse_ = factors.setThreshold(1e-5)
                 .compute(overlaps(differences_, Field(vectors.lattice(), columns.shape())))
                 .pseudoInverse();
  FusedBlas().set(differences_, {{1.0, columns}, {-1.0, differences_}}).run();
}

Eigen::MatrixXcd GlobalModes::overlaps(FieldView r, FieldSpan scratch) const {
  at_each_site_.apply(scratch, adjoints_, r.data(), rows_);
  Eigen::MatrixXcd sum = summed_columns(scratch, rows_);
  r.lattice().comm().sum(std::span(reinterpret_cast<double*>(sum.data()), 2 * sum.size()));
  return sum;
}

void GlobalModes::apply(FieldSpan z, FieldView r) {
  const auto weights = workspace_.borrow(r.shape());
  write_columns(weights, 0, 0, inverse_ * overlaps(r, weights));
  copy(z, r);
  from_first_site_.apply(z, differences_, weights.data(), rows_, Result::added);
}

}  // namespace ql
