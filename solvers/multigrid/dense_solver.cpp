// Gauss-Jordan elimination by blocks, whose updates are products of the coarse kernel.
#include <Eigen/LU>
#include <numeric>

#include "solvers/multigrid/coarse_access.hpp"
#include "solvers/multigrid/coarse_solver.hpp"
#include "solvers/multigrid/site_matrices.hpp"

namespace ql {
namespace {

/// The dense matrix has a block of columns for every vector of a coarse field, on every rank.
class DenseSolver final : public CoarseSolver {
 public:
  explicit DenseSolver(const CoarseOperator& coarse)
      : aggregates_(coarse.aggregates()),
        lattice_(aggregates_.lattice()),
        rows_(coarse.rows()),
        blocks_(aggregates_.vectors() * lattice_.comm().size()),
        matrix_(lattice_, aggregates_.shape(rows_, blocks_ * rows_)),
        product_(lattice_, aggregates_.vectors(), counting_to(blocks_), ListedProduct::Lists::shared) {
    spread(coarse);
    invert();
  }

  void solve(FieldSpan x, FieldSpan b) override {
    Communicator& comm = lattice_.comm();
    if (whole_.bytes() < b.bytes() * comm.size()) whole_ = lattice_.allocate(b.bytes() * comm.size());
    lattice_.backend().memory->queue_copy(whole_.data() + b.bytes() * comm.rank(), b.data(), b.bytes());
    communicate({whole_.data(), b.bytes() * comm.size()}, [&](auto bytes) { comm.share_around(bytes); });
    product_.apply(x, matrix_, whole_.data(), rows_);
  }

 private:
  /// Lets the ranks exchange some of the back end's memory, through a copy if it is on a device.
  void communicate(std::span<std::byte> bytes, FunctionRef<void(std::span<std::byte>)> exchange) {
    if (lattice_.comm().size() == 1) return;
    if (lattice_.device() == nullptr) return exchange(bytes);
    const abi::Memory& memory = *lattice_.backend().memory;
    lattice_.comm().together([&] { staged_.resize(bytes.size()); });
    memory.copy(staged_.data(), bytes.data(), bytes.size());
    exchange(staged_);
    memory.copy(bytes.data(), staged_.data(), bytes.size());
  }

  /// The block of columns of the aggregate with these global coordinates.
  int block_of(const Coord& global) const {
    Geometry rank = aggregates_.geometry();
    const Coord coords = image_of(global, rank.local);
    rank.origin = coords * rank.local;
    return lattice_.grid().neighbour(coords - lattice_.grid().coords()) * aggregates_.vectors() +
           aggregates_.index_of(global - rank.origin, rank);
  }

  static std::vector<int> counting_to(int count) {
    std::vector<int> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }

  void spread(const CoarseOperator& coarse) {
    const Geometry& geometry = aggregates_.geometry();
    std::vector<std::int32_t> columns(aggregates_.vectors());
    for (int first = 0; const Coord& offset : coarse.offsets()) {
      aggregates_.for_each([&](const Coord& aggregate, int index) {
        columns[index] = block_of(wrapped(geometry.origin + aggregate + offset, geometry.global)) * rows_;
      });
      place({matrix_}, {{coarse.matrices(), first}}, {.rows = rows_, .shifts = columns});
      first += rows_;
    }
  }

  /// A positive matrix needs no search for pivots.
  void invert() {
    const Coord& global = aggregates_.geometry().global;
    const Field factors(lattice_, aggregates_.shape(rows_, rows_));
    const Field column(lattice_, factors.shape());
    const Buffer pivot_row = lattice_.allocate(matrix_.vector_bytes());
    const FieldSpan pivots(lattice_, matrix_.shape(), pivot_row.data());
    const ListedProduct by_one_block(lattice_, aggregates_.vectors(), {0}, ListedProduct::Lists::shared);
    const abi::Memory& memory = *lattice_.backend().memory;
    for (std::int64_t step = 0; step < volume(global); ++step) {
      lattice_.log()(LogLevel::progress, "multigrid: pivot {} of {} of the coarse inverse", step + 1,
                     volume(global));
      const int block = block_of(lexical_coord(step, global));
      const int owner = block / aggregates_.vectors();
      const int own_index = owner == lattice_.comm().rank() ? block % aggregates_.vectors() : -1;
      if (own_index >= 0) {
        std::byte* const row = matrix_.data() + own_index * matrix_.vector_bytes();
        memory.queue_copy(pivot_row.data(), row, pivot_row.bytes());
        memory.zero(row, pivot_row.bytes());
      }
      communicate({pivot_row.data(), pivot_row.bytes()},
                  [&](auto bytes) { lattice_.comm().broadcast(bytes, owner); });
      const Eigen::MatrixXcd inverse = read_columns(pivots, 0, rows_, block * rows_, rows_).inverse();
      if (!inverse.allFinite()) fail(Status::singular, "the coarse operator of multigrid is singular");
      // The factors are -A inverse for each block A of the pivot's column, and the inverse itself in its row.
      place({column}, {{matrix_, block * rows_}}, {.rows = rows_, .scale = -1});
      if (own_index >= 0) place({column}, {}, {.rows = rows_, .added = 1, .only_site = own_index});
      write_columns(pivots, 0, block * rows_, inverse);
      by_one_block.apply(factors, column, pivot_row.data() + block * factors.vector_bytes(), rows_);
      // The inversion is done in place, so the pivot's block of columns is replaced by the same block of the
      // inverse.
      write_columns(pivots, 0, block * rows_, Eigen::MatrixXcd::Identity(rows_, rows_));
      place({matrix_, block * rows_}, {}, {.rows = rows_});
      product_.apply(matrix_, factors, pivot_row.data(), rows_, Result::added);
    }
  }

  Aggregates aggregates_;
  Lattice& lattice_;
  int rows_, blocks_;
  Field matrix_;
  ListedProduct product_;
  /// The parts of a coarse field that all the ranks hold, one after another.
  Buffer whole_;
  std::vector<std::byte> staged_;
};

}  // namespace

std::unique_ptr<CoarseSolver> dense_solver(const CoarseOperator& coarse) {
  return std::make_unique<DenseSolver>(coarse);
}

}  // namespace ql
