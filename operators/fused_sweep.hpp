// Running two Dslashes of any family in one sweep, with their halos and their fused BLAS.
#pragma once

#include <map>
#include <memory>
#include <tuple>

#include "lattice/stencil/fused_stencil.hpp"
#include "operators/dslash_sweep.hpp"

namespace ql {

/// The table and the accumulators for fields of one shape.
struct Fusion {
  FusedStencil* stencil;
  Buffer accumulators;
};

/// Decides once for each shape of field whether an operator fuses its sweeps.
class Fusions {
 public:
  /// Returns null if two plain sweeps are to be made. `out` is the result of the second Dslash, and
  /// `link_bytes` the size of this rank's links. Collective.
  const Fusion* of(FieldView out, const std::vector<Coord>& offsets, std::size_t link_bytes);

 private:
  /// The key is the precision, the sites, the number of blocks and the number of offsets.
  std::map<std::tuple<Precision, Sites, int, std::size_t>, std::unique_ptr<Fusion>> known_;
};

/// One Dslash, as a stencil and a kernel take it.
template <class Arguments>
struct DslashHalf {
  const Neighbourhood& around;
  Faces faces;
  Arguments arguments;
};

/// Runs blas.before, both Dslashes and blas.then. The second Dslash writes `out`. Collective.
template <class Arguments>
Sums sweep_fused(const Fusion& fusion, const abi::FusedKernels<Arguments>& kernels,
                 const DslashHalf<Arguments>& first, const DslashHalf<Arguments>& second, FieldView out,
                 const Fused& blas) {
  FusedStencil& stencil = *fusion.stencil;
  Lattice& lattice = out.lattice();
  const int precision = index_of(out.shape().precision);
  const FusedBlas::Launch updates(blas.before, first.faces.field, blas.converged);
  const FusedBlas::Launch launch(blas.then, out, blas.converged);
  if (!blas.before.empty())
    lattice.team().for_each_part([&](int part) {
      for (const Range vectors : stencil.updated_first(part))
        lattice.backend().blas->run[precision](updates.arguments(part), vectors);
    });
  stencil.sweep(
      {first.around.permutations, first.faces}, {second.around.permutations, second.faces},
      [&](const abi::StencilTable& first_table, const abi::StencilTable& second_table, int part, Range steps) {
        const abi::FusedBlas before = updates.arguments(part);
        const abi::FusedBlas then = launch.arguments(part);
        kernels.sweep[precision]({unless_empty(before), completed(first.arguments, first_table, {}),
                                  completed(second.arguments, second_table, then), stencil.returns(),
                                  stencil.scatters(), fusion.accumulators.data()},
                                 steps);
      },
      [&](const abi::StencilTable& table, int part, Range steps) {
        const abi::FusedBlas then = launch.arguments(part);
        kernels.remainder[precision](
            {completed(second.arguments, table, then), stencil.partials(), fusion.accumulators.data()}, steps);
      });
  return launch.finish();
}

}  // namespace ql
