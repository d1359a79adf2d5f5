// Sums of products of links along paths. Loops, staples, forces and clover leaves are all of this kind.
#pragma once

#include "kernels/gauge/links.hpp"
#include "kernels/stencil/colour.hpp"
#include "kernels/stencil/neighbours.hpp"

namespace ql::kernels {
namespace {

/// Where the result of an operation goes.
template <class C>
struct PathTarget {
  Matrix<C>& matrix;
  bool adds, is_weighted;
  C weight;

  QL_INLINE void put_row(int row, Colours<C> numbers) const {
    C* const to = &matrix[row * abi::colours];
    if (is_weighted) {
      QL_UNROLL for (C& number : numbers.at) number = real_mul(weight, number);
    }
    if (adds) {
      QL_UNROLL for (int c = 0; c < abi::colours; ++c) numbers[c] = to[c] + numbers[c];
    }
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) to[c] = numbers[c];
  }

  /// Takes a matrix of which only the first rows are given. Computing the last fuses multiply-adds.
  QL_INLINE void put(const Matrix<C>& given, int rows) const {
    constexpr int n = abi::colours;
    QL_UNROLL for (int row = 0; row < n; ++row) {
      Colours<C> numbers;
      if (row >= abi::fewest_rows && row >= rows) {
        QL_UNROLL for (int c = 0; c < n; ++c) numbers[c] =
            conj(cross_product([&](int k) QL_LAMBDA { return given[k]; }, c));
      } else {
        QL_UNROLL for (int c = 0; c < n; ++c) numbers[c] = given[row * n + c];
      }
      put_row(row, numbers);
    }
  }
};

/// Sets the first rows of `out` to those of left right. `out` may be `left` itself if that is taken plain. The
/// factors stay in memory, and only one row of the product is in the registers.
template <Rounding rounding, Form left_form, Form right_form, class C>
inline QL_INLINE void multiply_rows(Matrix<C>& out, const Matrix<C>& left, const Matrix<C>& right, int rows) {
  QL_UNROLL for (int row = 0; row < abi::colours; ++row) {
    if (row >= abi::fewest_rows && row >= rows) return;
    const Colours<C> numbers = row_of_product<rounding, left_form, right_form>(left, *opaque(&right), row);
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) out[row * abi::colours + c] = numbers[c];
  }
}

template <Rounding rounding, Form left_form, class C>
inline QL_INLINE void multiply_rows(Matrix<C>& out, const Matrix<C>& left, const Matrix<C>& right, bool adjoint,
                                    int rows) {
  if (adjoint) return multiply_rows<rounding, left_form, Form::adjoint>(out, left, right, rows);
  multiply_rows<rounding, left_form, Form::plain>(out, left, right, rows);
}

/// The matrices of a field at the neighbours of one step.
template <class C>
struct NeighbourMatrices {
  /// Returns a matrix where it lies, or null if it must be gathered.
  QL_INLINE const Matrix<C>* in_place(int place, int matrix) const {
    if constexpr (Threaded<C>) {
      return nullptr;
    } else {
      const abi::Neighbour& neighbour = table.neighbours[step * table.neighbours_per_step + place];
      // A CPU stores a complex vector just as it holds it.
      static_assert(sizeof(Matrix<C>) == Matrices<C>::bytes);
      return neighbour.permutation == 0 ? reinterpret_cast<const Matrix<C>*>(address(neighbour, matrix))
                                        : nullptr;
    }
  }

  QL_INLINE void prefetch_next(int place, int matrix) const {
    prefetch<Reuse::soon, Matrices<C>::bytes>(
        address(table.neighbours[(step + 1) * table.neighbours_per_step + place], matrix));
  }

  QL_INLINE const typename C::Real* address(const abi::Neighbour& neighbour, int matrix) const {
    return Matrices<C>::address(field, std::int64_t{neighbour.vector} * per_site + matrix);
  }

  /// A whole matrix would not fit in the registers, so this goes row by row.
  QL_CPU_NOINLINE void gather(int place, int matrix, Matrix<C>& space) const {
    constexpr int n = abi::colours;
    const Neighbours<Floating<C>, abi::matrix_size> neighbours(table, field, per_site, step);
    QL_UNROLL for (int row = 0; row < n; ++row) {
      const Colours<C> numbers = neighbours.get(
          place, matrix, row * n, [&](auto view) QL_LAMBDA { return numbers_of<n>(view, row * n); });
      QL_UNROLL for (int c = 0; c < n; ++c) space[row * n + c] = numbers[c];
    }
  }

  const abi::StencilTable& table;
  const void* field;
  int per_site;
  std::int64_t step;
};

/// The matrices that the operations of one step read and write.
template <class C>
class PathOperands {
 public:
  QL_INLINE PathOperands(const abi::PathSum& args, std::int64_t step) : args_(args), step_(step) {}

  QL_INLINE Matrix<C>& temporary(int which) { return temporaries_[which]; }

  /// Returns the matrix, without taking its adjoint. It is put in `space` unless it can be used where it lies.
  QL_INLINE const Matrix<C>& get(const abi::Operand& operand, Matrix<C>& space) const {
    if (operand.place == abi::Operand::temporary) return temporaries_[operand.matrix];
    if (operand.place == abi::Operand::far_link) [[unlikely]]
      return space = Matrices<C>::read(args_.far_links, operand.matrix);
    if (is_remembered(operand) && remembered_[operand.number] != nullptr) [[likely]]
      return *remembered_[operand.number];
    neighbours().gather(operand.place, operand.matrix, space);
    return space;
  }

  /// Must be called for each operation in turn, before `get` is.
  QL_INLINE void look_up_new(const abi::PathOperation& operation) {
    if constexpr (!Threaded<C>)
      for (int i = 0; i < operation.factor_count; ++i)
        if (const abi::Operand& operand = operation.factors[i]; operand.is_new && is_remembered(operand))
          remembered_[operand.number] = look_up(operand);
  }

  /// The weight of an operation in each lane.
  QL_INLINE C weight_of(const abi::PathOperation& operation) const {
    if (operation.slice_weights < 0) return C::splat(operation.weight);
    constexpr int axes = abi::directions / 2;
    const std::int64_t t = args_.first_sites[std::int64_t{args_.table.vectors[step_]} * axes + axes - 1];
    return Vectors<C>::view(args_.slice_weights, t * args_.weight_rows + operation.slice_weights)[0];
  }

 private:
  /// A CPU looks up each matrix once in a step, and keeps a copy of those whose lanes it has had to permute.
  static constexpr int most_remembered = Threaded<C> ? 1 : 512, most_copies = Threaded<C> ? 1 : 96;

  static QL_INLINE bool is_remembered(const abi::Operand& operand) {
    return !Threaded<C> && operand.number < most_remembered;
  }

  /// Returns null if the matrix needs a copy, and there is no room left for one.
  QL_INLINE const Matrix<C>* look_up(const abi::Operand& operand) {
    neighbours().prefetch_next(operand.place, operand.matrix);
    if (const Matrix<C>* const stored = neighbours().in_place(operand.place, operand.matrix)) [[likely]]
      return stored;
    if (copy_count_ == most_copies) return nullptr;
    neighbours().gather(operand.place, operand.matrix, copies_[copy_count_]);
    return &copies_[copy_count_++];
  }

  QL_INLINE NeighbourMatrices<C> neighbours() const { return {args_.table, args_.in, args_.inputs, step_}; }

  const abi::PathSum& args_;
  std::int64_t step_;
  Matrix<C> temporaries_[abi::path_temporaries];
  const Matrix<C>* remembered_[most_remembered];
  Matrix<C> copies_[most_copies];
  int copy_count_ = 0;
};

template <Rounding rounding, class C>
inline QL_INLINE void run_operation(const abi::PathOperation& operation, PathOperands<C>& operands) {
  operands.look_up_new(operation);
  const bool by_slice = operation.slice_weights >= 0;
  const PathTarget<C> target{operands.temporary(operation.target), operation.adds,
                             by_slice || operation.weight != 1, operands.weight_of(operation)};
  // Many of the paths at a boundary in time have no weight anywhere else.
  if (by_slice && lanes_above(real_mul(target.weight, target.weight), 0) == 0) {
    for (int k = 0; k < abi::matrix_size && !operation.adds; ++k) target.matrix[k] = C::splat(0);
    return;
  }
  Matrix<C> product;
  Matrix<C> spaces[2];
  const Matrix<C>* so_far = &operands.get(operation.factors[0], spaces[0]);
  bool is_turned = operation.factors[0].adjoint;
  for (int i = 1; i < operation.factor_count; ++i, so_far = &product, is_turned = false) {
    const abi::Operand& operand = operation.factors[i];
    const Matrix<C>& factor = operands.get(operand, spaces[1]);
    if (is_turned) {
      multiply_rows<rounding, Form::adjoint>(product, *so_far, factor, operand.adjoint, operation.rows);
    } else {
      multiply_rows<rounding, Form::plain>(product, *so_far, factor, operand.adjoint, operation.rows);
    }
  }
  if (is_turned) so_far = &(product = adjoint(*so_far));
  target.put(*opaque(so_far), operation.rows);
}

/// Calls put(output, its matrix) for each output of one step.
template <class C, Rounding rounding, class Put>
inline QL_INLINE void sum_paths_at(const abi::PathSum& args, std::int64_t step, const Put& put) {
  PathOperands<C> operands(args, step);
  for (int i = 0; i < args.operation_count; ++i) {
    const abi::PathOperation& operation = args.operations[i];
    run_operation<rounding>(operation, operands);
    if (operation.output >= 0) put(operation.output, operands.temporary(operation.target));
  }
}

template <class C, Rounding rounding>
QL_DEVICE void path_sum(const abi::PathSum& args, abi::Range steps) {
  const int stored = args.output_rows * abi::colours;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    if (args.classes != nullptr && (args.classes[args.table.vectors[step]] & args.wanted_classes) == 0)
      continue;
    sum_paths_at<C, rounding>(args, step, [&](int output, const Matrix<C>& sum) QL_LAMBDA {
      const auto place = [&](std::int64_t at) QL_LAMBDA {
        return Vectors<C>::address(args.out,
                                   (std::int64_t{args.table.vectors[at]} * args.outputs + output) * stored);
      };
      prefetch<Reuse::soon, Matrices<C>::bytes>(place(step + 1));
      Floating<C>::write(place(step), stored, [&](int k) QL_LAMBDA { return sum[k]; });
    });
  }
}

}  // namespace
}  // namespace ql::kernels
