#include "operators/brillouin/brillouin_operator.hpp"

#include "kernels/abi/brillouin.hpp"

namespace ql {

void BrillouinOperator::require(Precision precision) {
  if (precision == Precision::i16)
    fail(
        Status::unsupported,
        "the Brillouin operator works in 64 or 32 bits: it is bound by arithmetic, which 16 would not shorten");
}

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
  require(shape.precision);
  ensure(out.shape() == shape && parameters().spatial_weight == 1,
         "the Brillouin operator is square and isotropic");
  ensure(out.data() != in.data() && !blas.then.writes(in), "an operator does not write its input");
  blas.before.run(blas.converged);

  const abi::BrillouinKernels& kernels = *lattice().backend().brillouin;
  const Neighbourhoods::Key key{shape.precision, Sites::all, 0};
  const auto hypercube = [&]() -> Stencil& {
    return lattice().stencil(shape.precision, Sites::all, hypercube_neighbours());
  };
  of_spinors_.set_boundary(parameters().boundary);
  const Neighbourhood& around = of_spinors_.get(key, hypercube);
  const BrillouinLinks::WithHalo links = links_[shape.precision];
  abi::BrillouinDslash common{
      .table = {},
      .link_table = around.stencil.for_kernels(of_links_.get(key, hypercube).permutations),
      .out = out.data(),
      .in = in.data(),
      .x = in.data(),
      .links = links.links.data(),
      .blocks = shape.blocks(),
      .converged = blas.converged,
      .dagger = dagger == Dagger::yes,
      .on_dslash = -parameters().hopping * one,
      .on_x = term_on(in, dagger),
      .then = nullptr,
      .hints = {.prefetch = lattice().tuning()[shape.precision].prefetch.value_or(true),
                .stream_links = false,
                .stream_stores = false}};
  common.link_table.halo = links.halo;
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) {
    kernels.pack_spinors[index_of(shape.precision)](args, records);
  };
  const FusedBlas::Launch launch(blas.then, out, blas.converged);
  around.stencil.sweep(around.permutations, {in, abi::spinor_size, lattice().settings().transport, pack},
                       [&](const abi::StencilTable& table, int part, Range steps) {
                         const abi::FusedBlas then = launch.arguments(part);
                         abi::BrillouinDslash args = common;
                         args.table = table;
                         args.then = unless_empty(then);
                         kernels.hop[index_of(shape.precision)](args, steps);
                       });
  return launch.finish();
}

}  // namespace ql
