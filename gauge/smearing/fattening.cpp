// With S_nu(a) for the upper plus the lower staple around a, and sigma for the axis that remains,
//
//   fat = (c1 - 6 cL) U + sum_nu S_nu(X_nu),
//   X_nu = c3 U + cL S_nu(U) + sum_rho [c5 S_rho(U) + c7 S_rho(S_sigma(U))].
//
// S_nu(S_nu(U)) also steps aside and straight back, which for unitary links the term -6 cL U takes out again.
// Three sweeps for each axis mu make S(U), X and the fat link, with 192 matrix products at each site in all.
//
// Each S_nu is its own adjoint. The gradient by U_mu is therefore the same formula with the given gradient G in
// the place of U. The same three sweeps carry U and G side by side, and add the gradients by the links at the
// staples' sides. They take 660 products, and each site writes only its own matrices.
#include "gauge/smearing/fattening.hpp"

#include <cmath>

#include "gauge/paths.hpp"
#include "lattice/stencil/stencil.hpp"

namespace ql {
namespace {

using Of = abi::StapleOperand::Field;
constexpr int sides = axes - 1;

/// The offsets that abi::StapleSweep lists.
const std::vector<Coord>& staple_offsets() {
  static const std::vector<Coord> offsets = [] {
    std::vector<Coord> all{Coord{}};
    all.insert(all.end(), nearest_neighbours().begin(), nearest_neighbours().end());
    for (int mu = 0; mu < axes; ++mu)
      for (int nu = 0; nu < axes; ++nu)
        if (nu != mu) all.push_back(along(mu) + along(nu, -1));
    return all;
  }();
  return offsets;
}

/// The three sweeps for one axis. They carry U alone, or U and G. The fields between the sweeps have a matrix
/// for each of those and each side.
class StapleSweeps {
 public:
  /// `result` is the fat link, or the gradient.
  StapleSweeps(int mu, const Fattening& weights, int carried, MatrixSpan result)
      : mu_(mu), weights_(weights), carried_(carried), result_(result) {}

  abi::StapleSweep first(MatrixSpan staples) const {
    abi::StapleSweep sweep = clearing(staples);
    for (int i = 0; i < sides; ++i)
      add(sweep, {axis(i), {start(0), start(1)}, 1, {place(staples, 0, i), place(staples, 1, i)}, {}});
    return sweep;
  }

  /// The X of G lacks the term of c3, whose gradient by the sides is already in the X of U.
  abi::StapleSweep second(MatrixSpan x) const {
    abi::StapleSweep sweep = clearing(x);
    for (int i = 0; i < sides; ++i) {
      add(sweep, start(0), weights_.three_staple, place(x, 0, i));
      if (has_gradient()) add(sweep, middle(1, i), weights_.three_staple, matrices_from(result_, mu_));
      for (int j = 0; j < sides; ++j) {
        for (int which = 0; which < carried_; ++which)
          add(sweep, middle(which, j), i == j ? weights_.lepage : weights_.five_staple, place(x, which, i));
        const int k = sides - i - j;
        if (i != j)
          add(sweep, {axis(j),
                      {middle(0, k), middle(1, i)},
                      weights_.seven_staple,
                      {place(x, 0, i), place(x, 1, k)},
                      side_gradient(j)});
      }
    }
    return sweep;
  }

  abi::StapleSweep third() const {
    abi::StapleSweep sweep{};
    const abi::SomeMatrices out = matrices_from(result_, mu_);
    add(sweep, start(carried_ - 1), weights_.one_link - 2 * sides * weights_.lepage, out);
    for (int i = 0; i < sides; ++i) {
      add(sweep, {axis(i),
                  {middle(carried_ - 1, i), has_gradient() ? start(0) : abi::StapleOperand{}},
                  1,
                  {out, {}},
                  side_gradient(i)});
      if (has_gradient()) add(sweep, {axis(i), {middle(0, i), start(1)}, 1, {}, side_gradient(i)});
    }
    return sweep;
  }

 private:
  bool has_gradient() const { return carried_ > 1; }
  int axis(int side) const { return side < mu_ ? side : side + 1; }
  // These three give nothing for a G that is not carried.
  abi::StapleOperand start(int which) const {
    return {which < carried_ ? Of::links : Of::none, which * axes + mu_};
  }
  abi::StapleOperand middle(int which, int side) const {
    return {which < carried_ ? Of::middles : Of::none, which * sides + side};
  }
  abi::SomeMatrices place(MatrixSpan field, int which, int side) const {
    return which < carried_ ? matrices_from(field, which * sides + side) : abi::SomeMatrices{};
  }
  abi::SomeMatrices side_gradient(int side) const {
    return has_gradient() ? matrices_from(result_, axis(side)) : abi::SomeMatrices{};
  }

  static abi::StapleSweep clearing(MatrixSpan out) {
    abi::StapleSweep sweep{};
    sweep.cleared = matrices_from(out, 0);
    return sweep;
  }
  static void add(abi::StapleSweep& sweep, abi::StapleOperand operand, double weight, abi::SomeMatrices out) {
    if (weight != 0) sweep.multiples[sweep.multiple_count++] = {operand, weight, out};
  }
  static void add(abi::StapleSweep& sweep, const abi::StapleTerm& term) {
    if (term.weight != 0) sweep.terms[sweep.term_count++] = term;
  }

  int mu_;
  Fattening weights_;
  int carried_;
  MatrixSpan result_;
};

/// Adds the fat links to `result` if `starts` holds the links alone, and the gradient if G follows them.
void add_staples(MatrixSpan result, MatrixView starts, const Fattening& weights, Workspace& workspace) {
  Lattice& lattice = result.lattice();
  lattice.require_sound(KernelFamily::fattening);
  const abi::LinkKernels& kernels = *lattice.backend().links;
  const int carried = matrices_per_site(starts) / axes;
  const MatrixLoan staples(workspace.borrow(matrix_shape(carried * sides)));
  const MatrixLoan x(workspace.borrow(staples.shape()));
  Stencil& stencil = lattice.stencil(Precision::f64, Sites::all, staple_offsets());
  const PhasedPermutations permutations = stencil.permutations_for(periodic);
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) { kernels.pack(args, records); };
  const auto faces_of = [&](MatrixView field) {
    return Faces{matrices_as_sources<FieldView>(field), abi::matrix_size, lattice.settings().transport, pack};
  };
  stencil.with_halo(permutations, faces_of(starts), [&](const abi::StencilTable& with_links) {
    for (int mu = 0; mu < axes; ++mu) {
      const auto run = [&](abi::StapleSweep sweep, MatrixView middles, const abi::StencilTable& table,
                           Range steps) {
        sweep.inputs[0] = {with_links, starts.data(), matrices_per_site(starts)};
        sweep.inputs[1] = {table, middles.data(), matrices_per_site(middles)};
        sweep.mu = mu;
        kernels.staples(sweep, steps);
      };
      const auto run_on = [&](const abi::StapleSweep& sweep, MatrixView middles) {
        stencil.sweep(permutations, faces_of(middles), [&](const abi::StencilTable& table, int, Range steps) {
          run(sweep, middles, table, steps);
        });
      };
      const StapleSweeps sweeps(mu, weights, carried, result);
      stencil.for_each_part([&](Range steps) { run(sweeps.first(staples), starts, with_links, steps); });
      run_on(sweeps.second(x), staples);
      run_on(sweeps.third(), x);
    }
  });
}

MatrixLoan side_by_side(MatrixView links, MatrixView more, Workspace& workspace) {
  MatrixLoan both(workspace.borrow(matrix_shape(2 * axes)));
  copy_matrices(both, 0, links, {});
  copy_matrices(both, axes, more, {});
  return both;
}

}  // namespace

double Fattening::bound() const {
  return std::abs(one_link) + 6 * std::abs(three_staple) + 24 * std::abs(five_staple) +
         48 * std::abs(seven_staple) + 6 * std::abs(lepage);
}

void fatten(MatrixSpan fat, MatrixView links, const Fattening& weights, Workspace& workspace) {
  if (!weights.has_staples()) return combine(fat, 0, weights.one_link, links);
  zero(fat);
  add_staples(fat, links, weights, workspace);
}

void add_fattening_gradient(MatrixSpan gradient, MatrixView links, MatrixView by_fat, const Fattening& weights,
                            Workspace& workspace) {
  if (!weights.has_staples()) return combine(gradient, 1, weights.one_link, by_fat);
  add_staples(gradient, side_by_side(links, by_fat, workspace), weights, workspace);
}

void multiply_three_links(MatrixSpan out, MatrixView links, double weight) {
  std::vector<PathSum> lines(axes);
  for (int mu = 0; mu < axes; ++mu) lines[mu] = {{std::vector(3, forward(mu)), {}, weight}};
  sum_paths_quickly(out, links, lines);
}

void add_three_link_gradient(MatrixSpan gradient, MatrixView links, MatrixView by_products,
                             Workspace& workspace) {
  std::vector<PathSum> sums(axes);
  for (int mu = 0; mu < axes; ++mu)
    for (int before = 0; before < 3; ++before) {
      Path& path = sums[mu].emplace_back(Path{.steps = std::vector(3, backward(mu)), .span = along(mu, 3)});
      path.steps[before] = site_matrix(mu);
    }
  const MatrixLoan sum(workspace.borrow(gradient.shape()));
  sum_paths_quickly(sum, side_by_side(links, by_products, workspace), sums);
  combine(gradient, 1, 1, sum);
}

void unitarise(MatrixSpan out, MatrixView v) {
  v.lattice().require_sound(KernelFamily::fattening);
  for_each_range(v, [&](int, Range vectors) {
    v.lattice().backend().links->unitarise({out.data(), v.data(), v.live_lanes()}, vectors);
  });
}

void pull_back_unitarisation(MatrixSpan gradient, MatrixView v, double filter) {
  for_each_range(v, [&](int, Range vectors) {
    v.lattice().backend().forces->unitarise_gradient({gradient.data(), v.data(), filter, v.live_lanes()},
                                                     vectors);
  });
}

void add_force_of_gradient(MatrixSpan force, MatrixView gradient, MatrixView links) {
  for_each_range(links, [&](int, Range vectors) {
    links.lattice().backend().forces->force_of_gradient({force.data(), gradient.data(), links.data()}, vectors);
  });
}

}  // namespace ql
