#include "lattice/stencil/fused_stencil.hpp"

#include <utility>

namespace ql {

FusedStencil::FusedStencil(const abi::Memory& memory, Stencil& first, Stencil& second)
    : first_(first),
      second_(second),
      table_(make_fused_table(first.table(), second.table())),
      vectors_(memory, std::exchange(table_.vectors, {})),
      neighbours_(memory, std::exchange(table_.neighbours, {})),
      returns_(memory, std::exchange(table_.returns, {})),
      scatters_(memory, std::exchange(table_.scatters, {})),
      partials_(memory, std::exchange(table_.partials, {})) {}

abi::StencilTable FusedStencil::with_own_steps(abi::StencilTable table) const {
  table.vectors = vectors_.as<std::int32_t>();
  table.neighbours = neighbours_.as<abi::Neighbour>();
  return table;
}

void FusedStencil::sweep(const Half& first, const Half& second, Kernel fused, Stencil::Kernel boundary_sites) {
  first_.sweep(first.permutations, first.faces, table_.outward,
               [&](const abi::StencilTable& table, int part, Range steps) {
                 fused(with_own_steps(table), second_.for_kernels(second.permutations), part, steps);
               });
  second_.sweep(second.permutations, second.faces, table_.inward,
                [&](const abi::StencilTable& table, int part, Range steps) {
                  if (steps.begin < table_.first_boundary_site) {
                    fused(with_own_steps(first_.for_kernels(first.permutations)), table, part, steps);
                  } else {
                    boundary_sites(with_own_steps(table), part, steps);
                  }
                });
}

}  // namespace ql
