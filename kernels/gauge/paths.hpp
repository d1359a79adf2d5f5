// Sums of products of links along paths. Loops, staples, forces and clover leaves are all of this kind.
#pragma once

#include "kernels/gauge/links.hpp"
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
};

/// The factors stay in memory, and only one row of the product is in the registers.
template <Rounding rounding, Form left_form, Form right_form, class C>
QL_CPU_NOINLINE void put_product(const PathTarget<C>& target, const Matrix<C>& left, const Matrix<C>& right) {
  QL_UNROLL for (int row = 0; row < abi::colours; ++row)
      target.put_row(row, row_of_product<rounding, left_form, right_form>(left, *opaque(&right), row));
}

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
    const int per_step = args_.table.neighbours_per_step;
    const abi::Neighbour* const neighbour = args_.table.neighbours + step_ * per_step + operand.place;
    const auto stored = [&](const abi::Neighbour& at) QL_LAMBDA {
      return Matrices<C>::address(args_.in, std::int64_t{at.vector} * args_.inputs + operand.matrix);
    };
    if (operand.is_new) prefetch<Reuse::soon, Matrices<C>::bytes>(stored(neighbour[per_step]));
    // A CPU stores a complex vector just as it holds it.
    if constexpr (!Threaded<C>) {
      static_assert(sizeof(Matrix<C>) == Matrices<C>::bytes);
      if (neighbour->permutation == 0) [[likely]]
        return *reinterpret_cast<const Matrix<C>*>(stored(*neighbour));
    }
    gather(operand, space);
    return space;
  }

  /// The weight of an operation in each lane.
  QL_INLINE C weight_of(const abi::PathOperation& operation) const {
    if (operation.slice_weights < 0) return C::splat(operation.weight);
    constexpr int axes = abi::directions / 2;
    const std::int64_t t = args_.first_sites[std::int64_t{args_.table.vectors[step_]} * axes + axes - 1];
    return Vectors<C>::view(args_.slice_weights, t * args_.weight_rows + operation.slice_weights)[0];
  }

 private:
  QL_CPU_NOINLINE void gather(const abi::Operand& operand, Matrix<C>& space) const {
    space = Neighbours<Floating<C>, abi::matrix_size>(args_.table, args_.in, args_.inputs, step_)
                .get(operand.place, operand.matrix);
  }

  const abi::PathSum& args_;
  std::int64_t step_;
  Matrix<C> temporaries_[abi::path_temporaries];
};

template <Rounding rounding, class C>
inline QL_INLINE void run_operation(const abi::PathOperation& operation, PathOperands<C>& operands) {
  constexpr int n = abi::colours;
  const bool by_slice = operation.slice_weights >= 0;
  const PathTarget<C> target{operands.temporary(operation.target), operation.adds,
                             by_slice || operation.weight != 1, operands.weight_of(operation)};
  // Many of the paths at a boundary in time have no weight anywhere else.
  if (by_slice && lanes_above(real_mul(target.weight, target.weight), 0) == 0) {
    for (int k = 0; k < abi::matrix_size && !operation.adds; ++k) target.matrix[k] = C::splat(0);
    return;
  }
  Matrix<C> spaces[2];
  const Matrix<C>& left = operands.get(operation.left, spaces[0]);
  if (operation.right.place == abi::Operand::none) {
    QL_UNROLL for (int row = 0; row < n; ++row) {
      Colours<C> numbers;
      QL_UNROLL for (int c = 0; c < n; ++c) numbers[c] =
          operation.left.adjoint ? conj(left[c * n + row]) : left[row * n + c];
      target.put_row(row, numbers);
    }
    return;
  }
  const Matrix<C>& right = operands.get(operation.right, spaces[1]);
  if (operation.left.adjoint) {
    if (operation.right.adjoint)
      return put_product<rounding, Form::adjoint, Form::adjoint>(target, left, right);
    return put_product<rounding, Form::adjoint, Form::plain>(target, left, right);
  }
  if (operation.right.adjoint) return put_product<rounding, Form::plain, Form::adjoint>(target, left, right);
  put_product<rounding, Form::plain, Form::plain>(target, left, right);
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

template <class C>
QL_DEVICE void path_sum(const abi::PathSum& args, abi::Range steps) {
  const int stored = args.output_rows * abi::colours;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    if (args.classes != nullptr && (args.classes[args.table.vectors[step]] & args.wanted_classes) == 0)
      continue;
    sum_paths_at<C, Rounding::same_everywhere>(args, step, [&](int output, const Matrix<C>& sum) QL_LAMBDA {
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
