// Calls tmLQCD's solvers as its monomials do, and tests each solution with the stand-in's own operator.
#include "tests/hosts/tmlqcd_own.hpp"

using namespace stand_in;
using namespace ql::hosts::tmlqcd;

namespace {

using Half = std::vector<Spinor>;
constexpr double squared_tolerance = 1e-20, limit = 1.1e-10;

Numbers source(int seed) { return on_parity(noise(seed, 12 * volume), 1); }

void test_single(Operator* matrix) {
  Half b = half_of(source(1));
  Half x = half_of(source(2));
  solve_degenerate(x.data(), b.data(), {}, 1000, squared_tolerance, 1, VOLUME / 2, matrix, 0);
  matrix(b.data(), x.data());
  Run::require("solve_degenerate", distance(whole_of(b.data()), source(1)), limit);
}

void test_shifts(Operator* single, DoubletOperator* square, DoubletOperator* factor) {
  std::array roots{0.1, 0.7};
  SolverParameters given{{},     0,       1000,         1, 2, VOLUME / 2, squared_tolerance, single, nullptr,
                         square, nullptr, roots.data(), {}};
  std::array b{half_of(source(1)), half_of(source(2))};
  std::array x{b[0], b[0], b[0], b[0]};
  std::array up{x[0].data(), x[1].data()};
  std::array down{x[2].data(), x[3].data()};
  std::array out = b;
  const auto require = [&](const char* what, int i, Complex shift, int flavours) {
    for (int f = 0; f < flavours; ++f)
      Run::require(what,
                   distance(whole_of(out[f].data()) + shift * whole_of(x[2 * f + i].data()), source(1 + f)),
                   2 * limit);
  };
  solve_mms_tm(up.data(), b[0].data(), &given);
  for (int i = 0; i < 2; ++i) {
    single(out[0].data(), up[i]);
    require("solve_mms_tm", i, roots[i] * roots[i], 1);
  }
  solve_mms_nd(up.data(), down.data(), b[0].data(), b[1].data(), &given);
  for (int i = 0; i < 2; ++i) {
    square(out[0].data(), out[1].data(), up[i], down[i]);
    require("solve_mms_nd", i, roots[i] * roots[i], 2);
  }
  solve_mms_nd_plus(up.data(), down.data(), b[0].data(), b[1].data(), &given);
  for (int i = 0; i < 2; ++i) {
    factor(out[0].data(), out[1].data(), up[i], down[i]);
    require("solve_mms_nd_plus", i, {0, roots[i]}, 2);
  }
}

void test_propagators() {
  const Numbers whole = noise(3, 12 * volume);
  for (FullOperator* const matrix : {M_full, Msw_full}) {
    std::array b{half_of(whole, 0), half_of(whole)};
    std::array x = b;
    if (matrix == M_full) {
      invert_eo(x[0].data(), x[1].data(), b[0].data(), b[1].data(), squared_tolerance, 1000, 0, 1, 0, 1, 0,
                nullptr, {}, 0, 0, 0, 0);
    } else {
      invert_clover_eo(x[0].data(), x[1].data(), b[0].data(), b[1].data(), squared_tolerance, 1000, 0, 1, 1, {},
                       nullptr, Qsw_pm_psi, Qsw_minus_psi, 0, 0, 0);
    }
    matrix(b[0].data(), b[1].data(), x[0].data(), x[1].data());
    Run::require("propagator", distance(whole_of(b[0].data(), 0) + whole_of(b[1].data()), whole), limit);
  }
}

void test_falling_through() {
  Half b = half_of(source(1));
  Half x = half_of(source(2));
  Operator* const unknown = [](Spinor*, Spinor*) {};
  for (const auto& [matrix, iterations] : {std::pair{unknown, 1000}, {Qsw_pm_psi, 1}})
    Run::require("falls through",
                 std::abs(solve_degenerate(x.data(), b.data(), {}, iterations, squared_tolerance, 1, VOLUME / 2,
                                           matrix, 0) -
                          own_solver),
                 0);
}

using Routine = std::function<void(Fields*)>;

void test_force(std::string_view name, const Routine& diverted, const Routine& own, int own_calls) {
  const auto force_by = [&](const Routine& routine) {
    Numbers numbers = noise(5, 16 * VOLUME);
    std::vector<Algebra*> of_sites(VOLUME);
    for (std::size_t site = 0; site < of_sites.size(); ++site)
      of_sites[site] = reinterpret_cast<Algebra*>(&numbers[16 * site]);
    Fields fields{g_gauge_field, nullptr, of_sites.data()};
    routine(&fields);
    return numbers;
  };
  own_forces() = 0;
  Run::require(name, distance(force_by(diverted), force_by(own)), 1e-13);
  Run::require("own forces", std::abs(own_forces() - own_calls), 0);
}

void test_forces(bool is_first_use) {
  for (int monomial = 0; monomial < 3; ++monomial)
    test_force("gauge force", std::bind_front(gauge_derivative, monomial),
               std::bind_front(add_gauge_force, monomial), is_first_use || monomial == 2 ? 1 : 0);
  test_force(
      "clover force", [](Fields* fields) { sw_all(fields, 0.13, 1.7); },
      [](Fields* fields) { add_clover_force(fields, 0.13, 1.7); }, is_first_use ? 1 : 0);
}

}  // namespace

int main(int argc, char** argv) {
  const Run run(argc, argv, 1);
  start(run, 1);
  X0 = 1;
  X2 = 0.3;
  ka0 = std::polar(0.12, 0.4);
  g_c_sw = 0.6;
  g_mu = 0.03;
  g_mu3 = 0.1;
  g_mubar = 0.09;
  g_epsbar = 0.05;
  phmc_invmaxev = 0.45;
  for (Operator* const matrix :
       {Qsw_pm_psi, Qsw_plus_psi, Qsw_minus_psi, Qtm_pm_psi, Qtm_plus_psi, Qtm_minus_psi})
    test_single(matrix);
  test_falling_through();
  g_beta = 1.7;
  test_forces(true);

  // Nothing tells the adapter of these changes.
  start(run, 2);
  test_forces(false);
  ka0 = 0.11;
  g_mu3 = 0;
  test_shifts(Qsw_pm_psi, Qsw_pm_ndpsi, Qsw_tau1_ndpsi_sub_Ishift);
  test_shifts(Qtm_pm_psi, Qtm_pm_ndpsi, Qtm_tau1_ndpsi_sub_Ishift);
  X1 = -0.2;
  test_propagators();
}
