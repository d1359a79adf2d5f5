// The reference twisted doublet, as a 2 x 2 matrix of the diagonal terms of single flavours.
#include "arch/cpu/target.hpp"
#include "arch/scalar/hopping_term.hpp"

namespace ql::arch::scalar {
namespace {

using Doublet = std::array<Spinor, 2>;

template <class Stored>
Doublet read_doublet(const void* field, std::int64_t index) {
  return {read_spinor<Stored>(field, index), read_spinor<Stored>(field, index + 1)};
}

template <class Stored>
void write_doublet(void* field, std::int64_t index, const Doublet& psi) {
  for (int flavour = 0; flavour < 2; ++flavour) write<Stored>(field, index + flavour, psi[flavour]);
}

/// sum += term psi
template <class Stored>
void add_doublet_term(Doublet& sum, abi::DiagonalTerm term, std::int64_t site, const Doublet& psi) {
  const abi::DiagonalTerm across{term.twisted_clover,
                                 term.flavour_mixing,
                                 term.twisted_clover == nullptr ? term.flavour_mixing : 0,
                                 0,
                                 nullptr,
                                 0};
  for (int flavour = 0; flavour < 2; ++flavour, term.twisted_mass *= -1) {
    add_diagonal_term<Stored>(sum[flavour], term, site, psi[flavour]);
    add_diagonal_term<Stored>(sum[flavour], across, site, psi[1 - flavour]);
  }
}

template <class Stored>
void doublet_sweep(const abi::WilsonDslash& args, abi::Range steps) {
  const auto& [stencil, terms, output] = args;
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t site = stencil.table.vectors[step];
    for (int block = 0; block < stencil.blocks; block += 2) {
      if (has_converged(stencil.converged, block / 2)) continue;
      const std::int64_t index = site * stencil.blocks + block;
      Doublet result{};
      add_doublet_term<Stored>(result, terms.on_dslash, site,
                               {plain_hopping_term_at<Stored>(stencil, step, block),
                                plain_hopping_term_at<Stored>(stencil, step, block + 1)});
      if (output.x != nullptr)
        add_doublet_term<Stored>(result, terms.on_x, site, read_doublet<Stored>(output.x, index));
      write_doublet<Stored>(output.out, index, result);
    }
    run_blas_at<Stored>(output.then, site);
  }
}

template <class Stored>
void doublet_term(const abi::WilsonDiagonal& args, abi::Range sites) {
  for (std::int64_t index = sites.begin * args.blocks; index < sites.end * args.blocks; index += 2) {
    Doublet result{};
    add_doublet_term<Stored>(result, args.term, index / args.blocks, read_doublet<Stored>(args.in, index));
    write_doublet<Stored>(args.out, index, result);
  }
}

}  // namespace

constinit const abi::WilsonKernels doublet{
    .dslash = {doublet_sweep<double>, doublet_sweep<float>, doublet_sweep<Fixed>},
    .fused = {},
    .substitute = {},
    .diagonal = {doublet_term<double>, doublet_term<float>, doublet_term<Fixed>},
    .pack = {plain_pack<double>, plain_pack<float>, plain_pack<Fixed>},
};

}  // namespace ql::arch::scalar
