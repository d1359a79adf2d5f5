#include "solvers/multigrid/coarse_transfer.hpp"

#include "solvers/multigrid/site_matrices.hpp"

namespace ql {

Coord next_block(const Geometry& coarse) {
  Coord block = coarse.local;
  for (int axis = 0; axis < axes; ++axis)
    for (int extent = block[axis]; extent > 1; --extent)
      if (coarse.local[axis] % extent == 0) block[axis] = extent;
  return block;
}

std::vector<int> CoarseTransfer::members() const {
  const Coord& block = aggregates_.block();
  std::vector<int> all(aggregates_.vectors() * volume(block));
  aggregates_.for_each([&](const Coord& aggregate, int index) {
    for (std::int64_t i = 0; i < volume(block); ++i)
      all[index * volume(block) + i] =
          finer_.index_of(aggregate * block + lexical_coord(i, block), finer_.geometry());
  });
  return all;
}

std::vector<int> CoarseTransfer::owners() const {
  std::vector<int> all(finer_.vectors());
  finer_.for_each([&](const Coord& site, int index) { all[index] = aggregates_.index_holding(site); });
  return all;
}

CoarseTransfer::CoarseTransfer(const Transfer& above, const Coord& block)
    : finer_(above.aggregates()),
      aggregates_(finer_.lattice(), block, &finer_.grid()),
      rows_(above.rows()),
      matrices_(finer_.lattice(), finer_.shape(rows_, rows_)),
      adjoints_(finer_.lattice(),
                aggregates_.shape(rows_, rows_ * static_cast<int>(volume(aggregates_.block())))),
      coarse_vectors_(finer_.lattice(), aggregates_.shape(rows_, above.coarse_vectors().shape().sources)),
      restriction_(finer_.lattice(), aggregates_.vectors(), members(), ListedProduct::Lists::separate),
      prolongation_(finer_.lattice(), finer_.vectors(), owners(), ListedProduct::Lists::separate) {
  orthonormalise_members(matrices_, adjoints_, above.coarse_vectors(), members());
  restriction_.apply(coarse_vectors_, adjoints_, above.coarse_vectors().data(), rows_);
}

}  // namespace ql
