#include "gauge/observables/observables.hpp"

#include <numbers>

#include "gauge/matrix_field.hpp"
#include "gauge/paths.hpp"
#include "lattice/blas/reduction.hpp"

namespace ql {
namespace {

double sites_in(MatrixView field) { return static_cast<double>(volume(field.lattice().geometry().global)); }

/// Sums tr / N over each site's matrices, and returns the mean over sites.
std::complex<double> mean_trace(MatrixView matrices) {
  const Reduction reduction(matrices, 1, Reduction::Kind::exact);
  for_each_range(matrices, [&](int part, Range vectors) {
    matrices.lattice().backend().links->trace(
        {matrices.data(), matrices_per_site(matrices), reduction.sums(part)}, vectors);
  });
  return reduction.finish()[0] / double{abi::colours} / sites_in(matrices);
}

double mean_loop(MatrixView links, const PathSum& loops) {
  const MatrixField sum(links.lattice(), matrix_shape(1));
  sum_paths(sum, links, {loops});
  return mean_trace(sum).real() / static_cast<double>(loops.size());
}

}  // namespace

double plaquette(MatrixView links) { return mean_loop(links, plaquette_loops()); }

double rectangle(MatrixView links) { return mean_loop(links, rectangle_loops()); }

double link_trace(MatrixView links) { return mean_trace(links).real() / axes; }

std::complex<double> polyakov_loop(MatrixView links) {
  // Each site of `work` holds its four links and then the Wilson line that starts there. The line grows by one
  // link in each pass.
  Lattice& lattice = links.lattice();
  const MatrixField work(lattice, matrix_shape(axes + 1));
  const MatrixField line(lattice, matrix_shape(1));
  copy_matrices(work, 0, links, {});
  sum_paths(line, links, {{Path{{forward(time_axis)}}}});
  for (int length = 1; length < lattice.geometry().global[time_axis]; ++length) {
    copy_matrices(work, axes, line, {.directions = 1});
    sum_paths(line, work, {{Path{{forward(time_axis), site_matrix(0)}}}});
  }
  return mean_trace(line);
}

FieldStrength field_strength(MatrixView links) {
  const MatrixField electric(links.lattice(), matrix_shape(time_axis));
  const MatrixField magnetic(links.lattice(), matrix_shape(time_axis));
  std::vector<PathSum> with_t;
  std::vector<PathSum> without;
  for (int i = 0; i < time_axis; ++i) {
    with_t.push_back(scaled(clover_leaves(i, time_axis), 0.25));
    without.push_back(scaled(clover_leaves((i + 1) % time_axis, (i + 2) % time_axis), 0.25));
  }
  add_antihermitian(electric, links, with_t);
  add_antihermitian(magnetic, links, without);
  return {(real_product(electric, electric) + real_product(magnetic, magnetic)) / sites_in(links),
          real_product(electric, magnetic) / (4 * std::numbers::pi * std::numbers::pi)};
}

}  // namespace ql
