// The reference staggered operator, one neighbour at a time.
#include "kernels/abi/staggered.hpp"
#include "arch/cpu/target.hpp"
#include "arch/scalar/reference.hpp"

namespace ql::arch::scalar {
namespace {

using ColourVector = Table<1, colours>;

template <class Stored>
ColourMatrix link_of(const abi::StaggeredTerm& term, std::int64_t site, int direction) {
  if (!term.compressed) return read<Stored, colours, colours>(term.links, site, direction, abi::directions);
  const auto entry = [&](int k) {
    return number<Stored>(term.links, site, abi::compressed_staggered_links, k);
  };
  Table<2, colours> rows;
  for (int k = 0; k < 2 * colours; ++k) rows[k / colours][k % colours] = entry(2 * colours * direction + k);
  return completed(rows, entry(2 * colours * abi::directions + direction));
}

template <class Stored>
void dslash_sweep(const abi::StaggeredDslash& args, abi::Range steps) {
  const abi::StaggeredStencil& stencil = args.stencil;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t site = stencil.table.vectors[step];
    for (int block = 0; block < stencil.blocks; ++block) {
      if (has_converged(stencil.converged, block)) continue;
      ColourVector sum{};
      for (int i = 0; i < stencil.table.neighbours_per_step; ++i) {
        const abi::StaggeredTerm& term = stencil.terms[i / abi::directions];
        const abi::Neighbour& neighbour =
            stencil.table.neighbours[step * stencil.table.neighbours_per_step + i];
        add(sum, term.weight,
            link_of<Stored>(term, site, i % abi::directions) *
                fetch<Stored, 1>(stencil.table, stencil.in, neighbour, block, stencil.blocks));
      }
      if (args.output.x != nullptr)
        add(sum, args.on_x, read<Stored, 1, colours>(args.output.x, site * stencil.blocks + block));
      write<Stored>(args.output.out, site * stencil.blocks + block, sum);
    }
    run_blas_at<Stored>(args.output.then, site);
  }
}

}  // namespace

constinit const abi::StaggeredKernels staggered{
    .dslash = {dslash_sweep<double>, dslash_sweep<float>, dslash_sweep<Fixed>},
    .fused = {},
    .pack = {pack_rows<double, 1>, pack_rows<float, 1>, pack_rows<Fixed, 1>},
};

}  // namespace ql::arch::scalar
