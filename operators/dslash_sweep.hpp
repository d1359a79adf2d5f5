// Running a Dslash kernel of any family over the lattice, with its halos and its fused BLAS.
#pragma once

#include "lattice/blas/fused_blas.hpp"
#include "operators/neighbourhoods.hpp"

namespace ql {

/// Returns a kernel's arguments with the table and the BLAS of one call filled in.
template <class Arguments>
Arguments completed(Arguments arguments, const abi::StencilTable& table, const abi::FusedBlas& then) {
  arguments.stencil.table = table;
  arguments.output.then = unless_empty(then);
  return arguments;
}

/// Runs blas.before, and then kernel(arguments, part, steps) over all the sites of `out`. Collective.
template <class Arguments, class Kernel>
Sums sweep_dslash(const Neighbourhood& around, const Faces& faces, FieldView out, const Fused& blas,
                  const Arguments& arguments, const Kernel& kernel) {
  ensure(out.data() != faces.field.data() && !blas.then.writes(faces.field),
         "a Dslash does not write its input");
  blas.before.run(blas.converged);
  const FusedBlas::Launch launch(blas.then, out, blas.converged);
  around.stencil.sweep(around.permutations, faces, [&](const abi::StencilTable& table, int part, Range steps) {
    const abi::FusedBlas then = launch.arguments(part);
    kernel(completed(arguments, table, then), part, steps);
  });
  return launch.finish();
}

}  // namespace ql
