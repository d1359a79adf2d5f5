// Times the matrix products of multigrid, called as its solves call them.
#include <cmath>

#include "lattice/field/random.hpp"
#include "perf/machine.hpp"
#include "perf/suites.hpp"
#include "perf/timing.hpp"
#include "solvers/multigrid/coarse_stencil.hpp"
#include "solvers/multigrid/prolongator.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

std::vector<BenchRow> bench_coarse(const BenchSetup& setup) {
  if (!setup.workload.action->has.multigrid) refuse_multigrid();
  const bool normal = setup.workload.action->has.walls;
  const int sources = setup.workload.sources;
  const Reach reach = normal ? schur_normal_reach : wilson_reach;
  Lattice lattice(setup.dims, setup.lattice, setup.comm);
  const Aggregates aggregates(lattice, choose_block(lattice.geometry(), reach, {}));

  const FieldShape shape{.precision = Precision::f32,
                         .sites = Sites::odd,
                         .sources = sources,
                         .ls = normal ? setup.workload.ls : 1};
  Field vectors(lattice, shape.with_sources(normal ? usual_normal_vectors : usual_wilson_vectors)
                             .on(normal ? Sites::odd : Sites::all));
  fill_gaussian(vectors, 1);
  Prolongator prolongator(aggregates, std::move(vectors),
                          normal ? Prolongator::Chirality::joint : Prolongator::Chirality::split);
  const Field fine(lattice, shape);
  const Field in(lattice, prolongator.coarse_shape(sources));
  const Field out(lattice, in.shape());
  fill_gaussian(fine, 2);

  const double peak = peak_gflops(lattice, Precision::f32);
  const std::int64_t batch = volume(aggregates.geometry().global);
  std::vector<BenchRow> table;
  // Adds a row for `work`, which does `count` products of complex matrices, each m x k times k x sources.
  const auto add = [&](const char* name, std::int64_t m, std::int64_t k, std::int64_t count,
                       FunctionRef<void()> work) {
    const Timed timed = timed_calls(lattice, setup.budget, work);
    const double gflops = 8e-9 * static_cast<double>(m * k * sources * count) / timed.seconds;
    table.push_back(with_energy({{"product", name},
                                 {"m", m},
                                 {"n", sources},
                                 {"k", k},
                                 {"batch", count},
                                 {"gflops", gflops},
                                 {"fraction_of_peak", gflops / peak}},
                                timed));
  };
  const int rows = prolongator.rows();
  const std::int64_t pieces = batch * rows / prolongator.vectors();
  const std::int64_t length = dimension_of(lattice, shape) / pieces;
  add("project", prolongator.vectors(), length, pieces, [&] { prolongator.restrict_to_coarse(in, fine); });
  const Complexes squares = FusedBlas().dot(in, in).run()[0];
  const Field back(lattice, shape);
  add("promote", length, prolongator.vectors(), pieces,
      [&] { prolongator.prolong(back, in, Result::overwritten); });
  if (!(std::abs(FusedBlas().dot(fine, back).run()[0].sum() / squares.sum() - 1.0) < 1e-4))
    fail(Status::internal_error, "the benchmarked kernel gives a wrong result");

  const std::vector<Coord> offsets = aggregates.offsets(reach);
  const Field matrices(lattice, aggregates.shape(rows, rows * static_cast<int>(offsets.size())));
  for (int column = 0; column < matrices.shape().sources; ++column)
    copy_sources(matrices, column, in, column % sources, 1);
  CoarseStencil stencil(aggregates, offsets, rows);
  add("stencil", rows, rows, batch * std::ssize(offsets), [&] { stencil.apply(out, matrices, in); });
  return table;
}

}  // namespace ql
