#include "lattice/stencil/ordered_stencil.hpp"

#include <utility>

namespace ql {

OrderedStencil::OrderedStencil(const Lattice& lattice, Stencil& stencil)
    : team_(lattice.team()),
      stencil_(stencil),
      table_(make_ordered_table(stencil.table(), lattice.geometry(), lattice.tiling(Precision::f32), team_)) {
  if (!table_) return;
  const abi::Memory& memory = *lattice.backend().memory;
  std::ranges::transform(table_->sweeps, arrays_.begin(), [&](OrderedTable::Sweep& sweep) {
    return Arrays{{memory, std::exchange(sweep.vectors, {})},
                  {memory, std::exchange(sweep.neighbours, {})},
                  {memory, std::exchange(sweep.partials, {})}};
  });
}

void OrderedStencil::sweep(SweepDirection way, const PhasedPermutations& permutations, const Faces& faces,
                           Kernel kernel) {
  if (!table_) fail(Status::internal_error, "internal error: the sites of this lattice have no order");
  const OrderedTable::Sweep& sweep = table_->sweeps[static_cast<int>(way)];
  const Arrays& arrays = arrays_[static_cast<int>(way)];
  const auto run = [&](abi::StencilTable table, const std::vector<OrderedTable::Stage>& stages) {
    table.vectors = arrays.vectors.as<std::int32_t>();
    table.neighbours = arrays.neighbours.as<abi::Neighbour>();
    for (const OrderedTable::Stage& stage : stages)
      team_.for_each_part([&](int part) {
        if (stage[part].begin < stage[part].end)
          kernel(table, arrays.partials.as<abi::Partial>(), part, stage[part]);
      });
  };
  run(stencil_.for_kernels(permutations), sweep.before_halo);
  if (!sweep.after_halo.empty())
    stencil_.with_halo(permutations, faces,
                       [&](const abi::StencilTable& table) { run(table, sweep.after_halo); });
}

}  // namespace ql
