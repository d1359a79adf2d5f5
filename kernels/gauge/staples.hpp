// Staples around any matrices, and their gradients by the links at their sides.
#pragma once

#include "kernels/abi/fattening.hpp"
#include "kernels/gauge/paths.hpp"

namespace ql::kernels {
namespace {

/// The matrices that one step reads.
template <class C>
class StapleOperands {
 public:
  QL_INLINE StapleOperands(const abi::StapleSweep& args, std::int64_t step) : args_(args), step_(step) {}

  // The places of the neighbours in the stencil table.
  static constexpr int here = 0;
  static QL_INLINE int ahead(int axis) { return 1 + 2 * axis; }
  static QL_INLINE int behind(int axis) { return 2 + 2 * axis; }
  static QL_INLINE int ahead_and_behind(int first, int second) {
    return abi::diagonal_neighbours + 3 * first + (second < first ? second : second - 1);
  }

  /// Returns the matrix, which is put in `space` unless it can be used where it lies.
  QL_INLINE const Matrix<C>& get(abi::StapleOperand operand, int place, Matrix<C>& space) const {
    const abi::StapleSweep::Input& input =
        args_.inputs[operand.field == abi::StapleOperand::Field::links ? 0 : 1];
    const NeighbourMatrices<C> matrices{input.table, input.field, input.per_site, step_};
    // A site's own matrices have been those of an earlier site's neighbour.
    if (place != here) matrices.prefetch_next(place, operand.matrix);
    if (const Matrix<C>* const stored = matrices.in_place(place, operand.matrix)) [[likely]]
      return *stored;
    matrices.gather(place, operand.matrix, space);
    return space;
  }

 private:
  const abi::StapleSweep& args_;
  std::int64_t step_;
};

template <Form left_form, Form right_form, class C>
QL_CPU_NOINLINE void set_product(Matrix<C>& out, const Matrix<C>& left, const Matrix<C>& right) {
  multiply_rows<Rounding::fastest, left_form, right_form>(out, left, right, abi::colours);
}

/// Adds weight left right to a site's first matrix in `out`.
template <Form left_form, Form right_form, class C>
QL_CPU_NOINLINE void add_product_to(const abi::SomeMatrices& out, std::int64_t vector, double weight,
                                    const Matrix<C>& left, const Matrix<C>& right) {
  auto* const matrix = Matrices<C>::address(out.first, vector * out.per_site);
  QL_UNROLL for (int row = 0; row < abi::colours; ++row) {
    Colours<C> numbers = row_of_product<Rounding::fastest, left_form, right_form>(left, *opaque(&right), row);
    const auto old = Spins<C>::view(matrix, row);
    QL_UNROLL for (int c = 0; c < abi::colours; ++c) numbers[c] =
        real_madd(C::splat(weight), numbers[c], old[c]);
    Spins<C>::write(matrix, row, numbers);
  }
}

template <class C>
inline QL_INLINE void add_staple_term(const abi::StapleTerm& term, int mu, std::int64_t vector,
                                      const StapleOperands<C>& at) {
  constexpr Form plain = Form::plain;
  constexpr Form adjoint = Form::adjoint;
  const int nu = term.side;
  const abi::StapleOperand side{abi::StapleOperand::Field::links, nu};
  const bool has_gradient = term.side_gradient.first != nullptr;
  const int count = term.operands[1].field == abi::StapleOperand::Field::none ? 1 : 2;
  Matrix<C> spaces[4];
  Matrix<C> product;

  // The upper staple and the gradient share the product a(x + nu) U_nu(x + mu)^dagger.
  const Matrix<C>& far_side = at.get(side, at.ahead(mu), spaces[0]);
  QL_CPU_NO_UNROLL for (int i = 0; i < count; ++i) {
    set_product<plain, adjoint>(product, at.get(term.operands[i], at.ahead(nu), spaces[1]), far_side);
    if (term.staples[i].first != nullptr)
      add_product_to<plain, plain>(term.staples[i], vector, term.weight, at.get(side, at.here, spaces[1]),
                                   product);
    if (has_gradient)
      add_product_to<plain, adjoint>(term.side_gradient, vector, term.weight,
                                     at.get(term.operands[1 - i], at.here, spaces[1]), product);
  }
  if (term.staples[0].first != nullptr) {
    const Matrix<C>& first = at.get(side, at.behind(nu), spaces[2]);
    const Matrix<C>& last = at.get(side, at.ahead_and_behind(mu, nu), spaces[3]);
    const int staples = term.staples[1].first != nullptr ? 2 : 1;
    QL_CPU_NO_UNROLL for (int i = 0; i < staples; ++i) {
      set_product<plain, plain>(product, at.get(term.operands[i], at.behind(nu), spaces[1]), last);
      add_product_to<adjoint, plain>(term.staples[i], vector, term.weight, first, product);
    }
  }
  if (!has_gradient) return;
  const Matrix<C>& earlier_side = at.get(side, at.behind(mu), spaces[0]);
  QL_CPU_NO_UNROLL for (int i = 0; i < 2; ++i) {
    set_product<plain, plain>(product, earlier_side,
                              at.get(term.operands[i], at.ahead_and_behind(nu, mu), spaces[1]));
    add_product_to<adjoint, plain>(term.side_gradient, vector, term.weight,
                                   at.get(term.operands[1 - i], at.behind(mu), spaces[1]), product);
  }
}

template <class C>
QL_DEVICE void sum_staples(const abi::StapleSweep& args, abi::Range steps) {
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t vector = args.inputs[0].table.vectors[step];
    const StapleOperands<C> at(args, step);
    for (int i = 0; i < args.cleared.per_site; ++i)
      Matrices<C>::write(args.cleared.first, vector * args.cleared.per_site + i, zero_matrix<C>());
    for (int i = 0; i < args.multiple_count; ++i) {
      const abi::StapleMultiple& multiple = args.multiples[i];
      Matrix<C> space;
      accumulate(multiple.out.first, vector * multiple.out.per_site, multiple.weight,
                 at.get(multiple.operand, at.here, space));
    }
    const auto prefetch_output = [&](const abi::SomeMatrices& out) QL_LAMBDA {
      if (out.first != nullptr)
        prefetch<Reuse::soon, Matrices<C>::bytes>(Matrices<C>::address(
            out.first, std::int64_t{args.inputs[0].table.vectors[step + 1]} * out.per_site));
    };
    for (int i = 0; i < args.term_count; ++i) {
      const abi::StapleTerm& term = args.terms[i];
      for (const abi::SomeMatrices& out : term.staples) prefetch_output(out);
      prefetch_output(term.side_gradient);
      add_staple_term(term, args.mu, vector, at);
    }
  }
}

}  // namespace
}  // namespace ql::kernels
