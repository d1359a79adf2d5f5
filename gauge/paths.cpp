#include "gauge/paths.hpp"

#include <algorithm>

#include "gauge/path_program.hpp"

namespace ql {
void sum_paths(MatrixSpan out, MatrixView links, const std::vector<PathSum>& sums, const VectorFilter& filter) {
  ensure(matrices_per_site(out) == std::ssize(sums), "each sum has its matrix");
  const PathKernel kernel = out.lattice().backend().links->path_sum;
  PathProgram::of(out.lattice(), sums, out.shape().sites, {}).run(out, links, kernel, {}, filter);
}

void sum_paths(FieldSpan out, MatrixView links, const std::vector<PathSum>& sums, PathKernel kernel,
               const Shortcuts& shortcuts) {
  PathProgram::of(out.lattice(), sums, out.shape().sites, shortcuts).run(out, links, kernel);
}

void sum_paths_quickly(MatrixSpan out, MatrixView links, const std::vector<PathSum>& sums,
                       const Shortcuts& shortcuts) {
  ensure(matrices_per_site(out) == std::ssize(sums), "each sum has its matrix");
  sum_paths(out, links, sums, out.lattice().backend().links->quick_path_sum, shortcuts);
}

void add_antihermitian(MatrixSpan out, MatrixView links, const std::vector<PathSum>& sums, const Blend& blend,
                       const Shortcuts& shortcuts) {
  ensure(out.shape() == matrix_shape(static_cast<int>(sums.size()), out.shape().sites),
         "each sum has its matrix");
  out.lattice().require_sound(KernelFamily::forces);
  const PathKernel kernel = out.lattice().backend().forces->add_antihermitian;
  PathProgram::of(out.lattice(), sums, out.shape().sites, shortcuts).run(out, links, kernel, blend);
}

PathSum scaled(PathSum sum, double factor) {
  for (Path& path : sum) path.weight *= factor;
  return sum;
}

PathSum with_ends(PathSum sum, const EndFactors& spatial, const EndFactors& temporal) {
  for (Path& path : sum) path.ends = path.is_spatial() ? spatial : temporal;
  return sum;
}

PathSum wrapping(PathSum sum) {
  for (Path& path : sum) path.wraps = true;
  return sum;
}

std::vector<PathSum> loops_by_link(const PathSum& loops) {
  std::vector<PathSum> sums(axes);
  for (const Path& loop : loops) {
    std::vector<int> steps = loop.steps;
    // The real part of a trace is also that of the loop taken backwards.
    for (int way = 0; way < 2; ++way) {
      for (std::size_t turn = 0; turn < steps.size(); ++turn) {
        if (steps[0] < site_matrix(0) && steps[0] == forward(steps[0] / 2))
          sums[steps[0] / 2].push_back({steps, {}, loop.weight, loop.ends});
        std::ranges::rotate(steps, steps.begin() + 1);
      }
      std::ranges::reverse(steps);
      for (int& step : steps) step ^= 1;
    }
  }
  return sums;
}

void add_loop_force(MatrixSpan force, MatrixView links, const std::vector<PathSum>& loops, double factor,
                    const Shortcuts& shortcuts, Sites with_matrix) {
  const Blend blend{.scale = -factor / 2};
  if (with_matrix == Sites::all) return add_antihermitian(force, links, loops, blend, shortcuts);
  for (const Sites parity : parities) {
    std::vector<PathSum> counted = loops;
    for (PathSum& sum : counted)
      std::erase_if(sum, [&](const Path& loop) {
        const auto matrix = std::ranges::find_if(loop.steps, [](int step) { return step >= site_matrix(0); });
        return ((matrix - loop.steps.begin()) % 2 == 0) != (parity == with_matrix);
      });
    add_antihermitian(force[parity], links, counted, blend, shortcuts);
  }
}

PathSum plaquette_loops() {
  PathSum loops;
  for (int mu = 0; mu < axes; ++mu)
    for (int nu = mu + 1; nu < axes; ++nu) loops.push_back(clover_leaves(mu, nu).front());
  return loops;
}

PathSum spatial_plaquettes() {
  PathSum loops = plaquette_loops();
  std::erase_if(loops, [](const Path& loop) { return !loop.is_spatial(); });
  return loops;
}

PathSum temporal_plaquettes() {
  PathSum loops = plaquette_loops();
  std::erase_if(loops, [](const Path& loop) { return loop.is_spatial(); });
  return loops;
}

PathSum rectangle_loops() {
  PathSum loops;
  for (int mu = 0; mu < axes; ++mu)
    for (int nu = 0; nu < axes; ++nu)
      if (nu != mu)
        loops.push_back({{forward(mu), forward(mu), forward(nu), backward(mu), backward(mu), backward(nu)}});
  return loops;
}

PathSum parallelogram_loops() {
  PathSum loops;
  for (int mu = 0; mu < axes; ++mu)
    for (int second = forward(mu + 1); second < abi::directions; ++second)
      for (int third = forward(second / 2 + 1); third < abi::directions; ++third)
        loops.push_back({{forward(mu), second, third, backward(mu), second ^ 1, third ^ 1}});
  return loops;
}

PathSum staples(int mu) {
  PathSum sum;
  for (int nu = 0; nu < axes; ++nu) {
    if (nu == mu) continue;
    sum.push_back({{forward(nu), backward(mu), backward(nu)}, along(mu)});
    sum.push_back({{backward(nu), backward(mu), forward(nu)}, along(mu)});
  }
  return sum;
}

PathSum clover_leaves(int mu, int nu) {
  PathSum sum;
  for (const int first : {forward(mu), backward(mu)})
    for (const int second : {forward(nu), backward(nu)})
      sum.push_back({{first, second, first ^ 1, second ^ 1}, {}, first % 2 == second % 2 ? 1.0 : -1.0});
  return sum;
}

}  // namespace ql
