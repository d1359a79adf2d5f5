// Calls openQCD's solvers as its forces do, and tests each solution with the stand-in's own operator.
#include <algorithm>

#include "tests/hosts/openqcd_own.hpp"

using namespace stand_in;
using namespace ql::hosts::openqcd;

namespace {

constexpr double tolerance = 1e-10, limit = 1.1e-10;

/// A field that the operator has made vanishes on open boundaries.
Numbers source() { return own().dirac(0).diagonal(noise(1, 12 * volume)); }

Numbers schur_square(double mu, const Numbers& x) {
  const auto factor = [](double twist, const Numbers& in) {
    Dirac dirac = own().dirac(twist);
    dirac.mu[1] = 0;
    return gamma5(dirac.schur(in, 0));
  };
  return factor(-mu, factor(mu, x));
}

void test_solvers(double mu, int is_uniform) {
  std::vector<Spinor> b = own().array_of(source());
  std::vector<Spinor> x = b;
  std::array<int, 2> failures{};
  std::array<int, 6> status{};
  const auto require = [&](const char* what, const Numbers& image, const Numbers& expected) {
    Run::require(what, failures[0] == 0 && status[0] > 0 ? distance(image, expected) : 1, limit);
    failures = {1, 1};
    status = {};
  };
  for (OwnGcr* const solver : {sap_gcr, dfl_sap_gcr, dfl_sap_gcr2}) {
    x = b;
    solver(16, 10, is_uniform, tolerance, mu, b.data(), x.data(), failures.data(), status.data());
    require("gcr", own().dirac(mu).full(own().whole_of(x.data())), source());
  }
  tmcg(1000, is_uniform, tolerance, mu, b.data(), x.data(), failures.data(), status.data());
  require("tmcg", gamma5(own().dirac(-mu).full(gamma5(own().dirac(mu).full(own().whole_of(x.data()))))),
          source());

  // openQCD lets a solution overwrite its source.
  x = b;
  tmcgeo(1000, is_uniform, tolerance, mu, x.data(), x.data(), failures.data(), status.data());
  require("tmcgeo", schur_square(mu, own().whole_of(x.data())), on_parity(source(), 0));

  std::array shifts{0.1, 1.5};
  std::array tolerances{tolerance, tolerance};
  std::vector<Spinor> second = b;
  std::array both{x.data(), second.data()};
  tmcgm(1000, is_uniform, tolerances.data(), 2, shifts.data(), b.data(), both.data(), failures.data(),
        status.data());
  const Numbers last = on_parity(own().whole_of(both[1]), 0);
  require("tmcgm", schur_square(0, last) + shifts[1] * shifts[1] * last, on_parity(source(), 0));

  dfl_modes2(failures.data(), status.data());
  dfl_update2(1, failures.data(), status.data());
  Run::require("subspace", std::ranges::max(failures), 0);
}

}  // namespace

int main(int argc, char** argv) {
  const Run run(argc, argv, 0);
  own().start(run, 1);
  test_solvers(0.05, 0);

  // Nothing tells the adapter of these changes.
  own().start(run, 2);
  own().clover.mass = 0.4;
  own().twist.is_on_even_sites = 1;
  test_solvers(0.3, 1);
}
