#include "operators/brillouin/brillouin_operator.hpp"

#include "kernels/abi/brillouin.hpp"
#include "operators/dslash_sweep.hpp"

namespace ql {

Cost BrillouinOperator::cost(Kernel kernel, const FieldShape& shape) const {
  if (kernel != Kernel::full) refuse_even_odd();
  // Dürr's count, 30168 with three colours: 80 products with a link, 297 factors and 80 sums.
  constexpr double flops = abi::spinor_size * (80 * (8 * abi::colours - 2) + 2 * (297 + 80));
  const auto bytes = [&](int numbers) { return static_cast<double>(block_bytes(shape.precision, numbers)); };
  const Cost clover = clover_cost(shape);
  return {flops + clover.flops, bytes(abi::brillouin_links * abi::matrix_size) / shape.sources + clover.bytes +
                                    2 * bytes(abi::spinor_size)};
}

Sums BrillouinOperator::full(FieldSpan out, FieldView in, Dagger dagger, const Fused& blas) {
  const FieldShape& shape = in.shape();
  if (shape.precision == Precision::i16)
    fail(
        Status::unsupported,
        "the Brillouin operator works in 64 or 32 bits: it is bound by arithmetic, which 16 would not shorten");
  ensure(out.shape() == shape && parameters().weights == anisotropy(1),
         "the Brillouin operator is square and isotropic");

  const abi::BrillouinKernels& kernels = *lattice().backend().brillouin;
  const Neighbourhoods::Key key{shape.precision, Sites::all, 0};
  const auto hypercube = [&]() -> Stencil& {
    return lattice().stencil(shape.precision, Sites::all, hypercube_neighbours());
  };
  of_spinors_.set_boundary(parameters().boundary);
  const Neighbourhood& around = of_spinors_.get(key, hypercube);
  const BrillouinLinks::WithHalo links = links_[shape.precision];
  const abi::CacheHints hints{.prefetch = lattice().tuning()[shape.precision].prefetch.value_or(true),
                              .stream_links = false,
                              .stream_stores = false};
  abi::BrillouinStencil stencil{{{}, in.data(), shape.blocks(), blas.converged, hints},
                                around.stencil.for_kernels(of_links_.get(key, hypercube).permutations),
                                links.links.data(),
                                dagger == Dagger::yes};
  stencil.link_table.halo = links.halo;
  const abi::BrillouinDslash arguments{
      stencil, {-parameters().hopping * one, term_on(in, dagger)}, {out.data(), in.data(), nullptr}};
  const int precision = index_of(shape.precision);
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) {
    kernels.pack_spinors[precision](args, records);
  };
  return sweep_dslash(around, {in, abi::spinor_size, lattice().settings().transport, pack}, out, blas,
                      arguments, [&](const abi::BrillouinDslash& args, int /*part*/, Range steps) {
                        kernels.dslash[precision](args, steps);
                      });
}

}  // namespace ql
