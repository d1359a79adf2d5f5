#include "gauge/path_program.hpp"

#include "gauge/fixed_links.hpp"
#include "lattice/field/vector_format.hpp"

namespace ql {

const PathProgram& PathProgram::of(Lattice& lattice, const std::vector<PathSum>& sums, Sites sites,
                                   const Shortcuts& shortcuts) {
  // A dynamical run with a field transformation uses about fifty programs.
  constexpr std::size_t most_kept = 128;
  auto& kept = lattice.path_programs();
  for (const auto& program : kept)
    if (program->sites_ == sites && program->shortcuts_ == shortcuts && program->sums_ == sums) return *program;

  // A program is kept only if every rank has built its own, so that after a failure all ranks try again
  // together.
  std::shared_ptr<PathProgram> made;
  lattice.comm().together([&] {
    made.reset(new PathProgram(lattice, sums, sites, shortcuts));
    kept.reserve(most_kept);
  });
  made->stencil_ = &lattice.stencil(Precision::f64, sites, made->factored_.offsets);
  made->permutations_ = made->stencil_->permutations_for(periodic);
  if (kept.size() == most_kept) kept.erase(kept.begin());
  return *kept.emplace_back(std::move(made));
}

PathProgram::PathProgram(Lattice& lattice, const std::vector<PathSum>& sums, Sites sites,
                         const Shortcuts& shortcuts)
    : lattice_(lattice),
      sums_(sums),
      sites_(sites),
      shortcuts_(shortcuts),
      factored_(sums, lattice.geometry(), shortcuts),
      operations_(*lattice.backend().memory, factored_.operations) {
  if (!lattice.time_boundary().is_periodic()) store_tables();
}

void PathProgram::store_tables() {
  const Geometry& geometry = lattice_.geometry();
  const Tiling& tiling = lattice_.tiling(Precision::f64);
  const VectorFormat format(lattice_.backend(), Precision::f64);
  const int rows = static_cast<int>(factored_.rows.size());
  const abi::BoundaryLinks far = boundary_links(geometry, geometry.time_boundary.phi_end);
  std::vector<double> weights(format.reals() * geometry.local[time_axis] * rows);
  std::vector<double> links(format.reals() * time_axis * abi::matrix_size);
  for (int lane = 0; lane < tiling.live_lanes(); ++lane) {
    for (int t = 0; t < geometry.local[time_axis]; ++t) {
      const int slice = geometry.origin[time_axis] + tiling.lane_site(along(time_axis, t), lane)[time_axis];
      for (int row = 0; row < rows; ++row)
        LaneValues(weights.data(), format, lane).set(t * rows + row, factored_.rows[row][slice]);
    }
    for (int axis = 0; axis < time_axis; ++axis)
      for (int c = 0; c < abi::colours; ++c)
        LaneValues(links.data(), format, lane)
            .set(axis * abi::matrix_size + c * (abi::colours + 1),
                 {far.diagonals[axis][c][0], far.diagonals[axis][c][1]});
  }
  slice_weights_ = {*lattice_.backend().memory, weights};
  far_links_ = {*lattice_.backend().memory, links};
}

void PathProgram::run(FieldSpan out, MatrixView links, PathKernel kernel, const Blend& blend,
                      const VectorFilter& filter) const {
  const abi::LinkKernels& kernels = *lattice_.backend().links;
  const auto outputs = static_cast<int>(sums_.size());
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) { kernels.pack(args, records); };
  // These halos are large and seldom sent, so they are not worth a share of the node's shared memory.
  stencil_->sweep(permutations_,
                  {matrices_as_sources<FieldView>(links), abi::matrix_size, Transport::messages, pack},
                  [&](const abi::StencilTable& table, int, Range steps) {
                    kernel({.table = table,
                            .out = out.data(),
                            .in = links.data(),
                            .outputs = outputs,
                            .inputs = matrices_per_site(links),
                            .output_rows = out.shape().components / abi::colours / outputs,
                            .operation_count = static_cast<int>(factored_.operations.size()),
                            .operations = operations_.as<abi::PathOperation>(),
                            .keep = blend.keep,
                            .scale = blend.scale,
                            .classes = filter.classes,
                            .wanted_classes = filter.wanted,
                            .first_sites = lattice_.site_maps(Precision::f64).on_backend(sites_).first_sites,
                            .slice_weights = slice_weights_.data(),
                            .weight_rows = static_cast<int>(factored_.rows.size()),
                            .far_links = far_links_.data()},
                           steps);
                  });
}

}  // namespace ql
