// Gauss-Jordan elimination by blocks, whose updates are products of the coarse kernel.
#include <Eigen/LU>
#include <numeric>

#include "solvers/multigrid/coarse_access.hpp"
#include "solvers/multigrid/coarse_solver.hpp"

namespace ql {
namespace {

/// An aggregate has a leg for every slot of every rank.
class DenseSolver final : public CoarseSolver {
 public:
  explicit DenseSolver(const CoarseOperator& coarse)
      : aggregates_(coarse.aggregates()),
        lattice_(aggregates_.lattice()),
        rows_(coarse.rows()),
        blocks_(aggregates_.slots() * lattice_.comm().size()),
        matrix_(lattice_, aggregates_.shape(rows_, blocks_ * rows_)),
        counting_(blocks_) {
    std::iota(counting_.begin(), counting_.end(), 0);
    spread(coarse);
    invert();
  }

  void solve(FieldSpan x, FieldSpan b) override {
    Communicator& comm = lattice_.comm();
    if (whole_.bytes() < b.bytes() * comm.size()) whole_ = lattice_.allocate(b.bytes() * comm.size());
    lattice_.backend().memory->copy(whole_.data() + b.bytes() * comm.rank(), b.data(), b.bytes());
    comm.share_around({whole_.data(), b.bytes() * comm.size()});
    multiply(coarse_product(x, matrix_, whole_.data(), rows_));
  }

 private:
  /// Of an aggregate with these global coordinates.
  int block_of(const Coord& global) const {
    Geometry rank = aggregates_.geometry();
    const Coord coords = image_of(global, rank.local);
    rank.origin = coords * rank.local;
    return lattice_.grid().neighbour(coords - lattice_.grid().coords()) * aggregates_.slots() +
           aggregates_.slot_of(global - rank.origin, rank);
  }

  /// At every slot, with the same neighbours.
  void multiply(abi::CoarseProduct args) const {
    args.neighbours = counting_.data();
    lattice_.team().for_each_part([&](int part) {
      abi::CoarseProduct own = args;
      const Range slots = lattice_.team().share(aggregates_.slots(), part);
      for (std::int64_t slot = slots.begin; slot < slots.end; ++slot) {
        own.sites = &counting_[slot];
        lattice_.backend().matrices->coarse(own, {0, 1});
      }
    });
  }

  void spread(const CoarseOperator& coarse) {
    const Geometry& geometry = aggregates_.geometry();
    const CoarseAccess<const float> sparse(coarse.matrices(), rows_);
    const CoarseAccess<float> dense(matrix_, rows_);
    aggregates_.for_each([&](const Coord& aggregate, int slot) {
      int first = 0;
      for (const Coord& offset : coarse.offsets()) {
        dense.write(slot, block_of(wrapped(geometry.origin + aggregate + offset, geometry.global)) * rows_,
                    sparse.read(slot, first, rows_));
        first += rows_;
      }
    });
  }

  /// A positive matrix needs no search for pivots.
  void invert() {
    const Coord& global = aggregates_.geometry().global;
    const Field factors(lattice_, aggregates_.shape(rows_, rows_));
    const Buffer pivot_row = lattice_.allocate(matrix_.vector_bytes());
    const CoarseAccess<float> dense(matrix_, rows_);
    const CoarseAccess<float> factor(factors, rows_);
    const CoarseAccess<float> pivots({lattice_, matrix_.shape(), pivot_row.data()}, rows_);
    const Eigen::MatrixXcd zeros = Eigen::MatrixXcd::Zero(rows_, rows_);
    const abi::Memory& memory = *lattice_.backend().memory;
    for (std::int64_t step = 0; step < volume(global); ++step) {
      lattice_.log()(LogLevel::progress, "multigrid: pivot {} of {} of the coarse inverse", step + 1,
                     volume(global));
      const int block = block_of(lexical_coord(step, global));
      const int owner = block / aggregates_.slots();
      const int own_slot = owner == lattice_.comm().rank() ? block % aggregates_.slots() : -1;
      if (own_slot >= 0) {
        std::byte* const row = matrix_.data() + own_slot * matrix_.vector_bytes();
        memory.copy(pivot_row.data(), row, pivot_row.bytes());
        memory.zero(row, pivot_row.bytes());
      }
      lattice_.comm().broadcast({pivot_row.data(), pivot_row.bytes()}, owner);
      const Eigen::MatrixXcd inverse = pivots.read(0, block * rows_, rows_).inverse();
      if (!inverse.allFinite()) fail(Status::singular, "the coarse operator of multigrid is singular");
      // The pivot's column becomes that of the inverse.
      pivots.write(0, block * rows_, Eigen::MatrixXcd::Identity(rows_, rows_));
      aggregates_.for_each([&](const Coord&, int slot) {
        factor.write(
            slot, 0,
            slot == own_slot ? inverse : Eigen::MatrixXcd(-(dense.read(slot, block * rows_, rows_) * inverse)));
        dense.write(slot, block * rows_, zeros);
      });
      abi::CoarseProduct update = coarse_product(matrix_, factors, pivot_row.data(), rows_);
      update.adds = true;
      multiply(update);
    }
  }

  Aggregates aggregates_;
  Lattice& lattice_;
  int rows_, blocks_;
  Field matrix_;
  std::vector<std::int32_t> counting_;
  /// A coarse field of all ranks.
  Buffer whole_;
};

}  // namespace

std::unique_ptr<CoarseSolver> dense_solver(const CoarseOperator& coarse) {
  return std::make_unique<DenseSolver>(coarse);
}

}  // namespace ql
