#include "gauge/observables/observables.hpp"

#include <numbers>

#include "gauge/path_weights.hpp"
#include "lattice/blas/time_slices.hpp"

namespace ql {
namespace {

double sites_in(MatrixView field) { return static_cast<double>(volume(field.lattice().geometry().global)); }

/// The sum of the traces of each site's matrices, still to be added up.
Reduction traces_of(MatrixView matrices) {
  const Reduction reduction(matrices, 1, Reduction::Kind::exact);
  for_each_range(matrices, [&](int part, Range vectors) {
    matrices.lattice().backend().links->trace(
        {matrices.data(), matrices_per_site(matrices), reduction.sums(part)}, vectors);
  });
  return reduction;
}

/// Sums tr / N over each site's matrices, and returns the mean over sites.
std::complex<double> mean_trace(MatrixView matrices) {
  return traces_of(matrices).finish()[0] / double{abi::colours} / sites_in(matrices);
}

/// What the loops within a Schroedinger-functional boundary on slice N add to mean_loop_sum, with a weight of
/// one. The links of that slice commute, so each loop is 1.
double far_loops(const Geometry& geometry, const PathSum& loops) {
  if (!geometry.time_boundary.ends_sf()) return 0;
  return static_cast<double>(std::ranges::count_if(loops, &Path::is_spatial)) / geometry.global[time_axis];
}

double mean_loop(MatrixView links, const PathSum& loops) {
  const Geometry& geometry = links.lattice().geometry();
  const PathSum weighted = with_ends(loops, {.start = 0.5, .end = 0.5}, {});
  const double far = far_loops(geometry, loops) / 2;
  return (mean_loop_sum(links, weighted) + far) / (mean_weight(weighted, geometry) + far);
}

}  // namespace

double mean_loop_sum(MatrixView links, const PathSum& loops) {
  const MatrixField sum(links.lattice(), matrix_shape(1));
  sum_paths(sum, links, {loops});
  return mean_trace(sum).real();
}

double plaquette(MatrixView links) { return mean_loop(links, plaquette_loops()); }

double rectangle(MatrixView links) { return mean_loop(links, rectangle_loops()); }

double periodic_plaquette(MatrixView links) {
  return mean_loop_sum(links, wrapping(plaquette_loops())) / abi::planes;
}

double openqcd_plaquette(MatrixView links) {
  const PathSum loops = plaquette_loops();
  return (mean_loop_sum(links, loops) + far_loops(links.lattice().geometry(), loops)) / abi::planes;
}

Reals mean_loop_by_slice(MatrixView links, const PathSum& loops) {
  const MatrixField sum(links.lattice(), matrix_shape(1));
  sum_paths(sum, links, {loops});
  const SliceTable traces = slice_sums(traces_of(sum), sum);
  const auto count = static_cast<double>(links.lattice().geometry().slice_volume() * std::ssize(loops));
  return Reals(traces.values().data(), traces.times()) / (abi::colours * count);
}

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

FieldStrength field_strength(MatrixView links, Workspace& workspace, const Shortcuts& shortcuts) {
  const MatrixLoan electric(workspace.borrow(matrix_shape(time_axis)));
  const MatrixLoan magnetic(workspace.borrow(matrix_shape(time_axis)));
  std::vector<PathSum> with_t;
  std::vector<PathSum> without;
  for (int i = 0; i < time_axis; ++i) {
    with_t.push_back(scaled(clover_leaves(i, time_axis), 0.25));
    without.push_back(scaled(clover_leaves((i + 1) % time_axis, (i + 2) % time_axis), 0.25));
  }
  add_antihermitian(electric, links, with_t, {.keep = 0}, shortcuts);
  add_antihermitian(magnetic, links, without, {.keep = 0}, shortcuts);
  constexpr double charge_unit = 4 * std::numbers::pi * std::numbers::pi;
  const Geometry& geometry = links.lattice().geometry();
  if (geometry.time_boundary.is_periodic())
    return {(real_product(electric, electric) + real_product(magnetic, magnetic)) / sites_in(links),
            real_product(electric, magnetic) / charge_unit};

  Reals energies = (real_products_by_slice(electric, electric) + real_products_by_slice(magnetic, magnetic)) /
                   static_cast<double>(geometry.slice_volume());
  Reals charges = real_products_by_slice(electric, magnetic) / charge_unit;
  // A clover on a boundary lacks two of its leaves.
  for (int t = 0; t < std::ssize(energies); ++t)
    if (!geometry.is_inner_slice(t)) energies[t] = charges[t] = 0;
  const int margin = (geometry.far_slice() + 3) / 4;
  const Reals middle = energies[std::slice(margin, geometry.far_slice() - 2 * margin + 1, 1)];
  return {middle.sum() / static_cast<double>(middle.size()), charges.sum(), energies, charges};
}

}  // namespace ql
