#include "solvers/multigrid/coarse_stencil.hpp"

#include <numeric>

#include "kernels/abi/matrices.hpp"

namespace ql {
namespace {

abi::CoarseProduct product_arguments(const abi::StencilTable& table, FieldSpan out, FieldView matrices,
                                     const void* in, int rows) {
  return {.table = table,
          .out = out.data(),
          .matrices = matrices.data(),
          .in = in,
          .offsets = matrices.shape().sources / (matrices.shape().precision == Precision::i16 ? 1 : rows),
          .rows = rows,
          .height = out.shape().ls * out.shape().components,
          .sources = out.shape().sources,
          .adds = false};
}

}  // namespace

FieldShape block_for_each_matrix(const FieldShape& columns, int rows) {
  return {columns.precision, columns.sites, rows * columns.ls * columns.components, columns.sources / rows, 1,
          columns.coarse};
}

CoarseStencil::CoarseStencil(const Aggregates& aggregates, const std::vector<Coord>& offsets, int rows,
                             Sites target)
    : stencil_(aggregates.lattice().stencil(Precision::f32, target, offsets, {}, &aggregates.grid())),
      permutations_(stencil_.permutations_for(periodic)),
      rows_(rows) {}

void CoarseStencil::apply(FieldSpan out, FieldView matrices, FieldView in) {
  const Sites target = out.shape().sites;
  ensure(in.shape().on(target) == out.shape() && out.data() != in.data(),
         "a coarse stencil joins two fields of one shape");
  const abi::MatrixKernels& kernels = *out.lattice().backend().matrices;
  // No step writes a spare vector.
  if (volume(out.shape().coarse->geometry.local) % 2 != 0) zero(out);
  const auto pack = [&](abi::Pack& args, const Coord&, Range records) {
    args.blocks *= in.shape().components;
    kernels.pack_coarse(args, records);
  };
  stencil_.sweep(permutations_,
                 {in, in.shape().components * in.lanes(), out.lattice().settings().transport, pack},
                 [&](const abi::StencilTable& table, int, Range steps) {
                   kernels.coarse[index_of(matrices.shape().precision)](
                       product_arguments(table, out, matrices[target], in.data(), rows_), steps);
                 });
}

ListedProduct::ListedProduct(Lattice& lattice, int outputs, const std::vector<int>& inputs, Lists lists)
    : outputs_(outputs), per_step_(lists == Lists::shared ? 0 : static_cast<int>(inputs.size()) / outputs) {
  lattice.comm().together([&] {
    std::vector<std::int32_t> vectors(outputs + 1);
    std::iota(vectors.begin(), vectors.end() - 1, 0);
    std::vector<abi::Neighbour> neighbours;
    neighbours.reserve(inputs.size());
    for (const int input : inputs) neighbours.push_back({input, 0, 0, false});
    vectors_ = {*lattice.backend().memory, vectors};
    neighbours_ = {*lattice.backend().memory, neighbours};
  });
}

void ListedProduct::apply(FieldSpan out, FieldView matrices, const void* in, int rows, Result result) const {
  abi::StencilTable table{};
  table.vectors = vectors_.as<std::int32_t>();
  table.neighbours = neighbours_.as<abi::Neighbour>();
  table.neighbours_per_step = per_step_;
  abi::CoarseProduct args = product_arguments(table, out, matrices, in, rows);
  args.adds = result == Result::added;
  const Team& team = out.lattice().team();
  team.for_each_part([&](int part) {
    out.lattice().backend().matrices->coarse[index_of(Precision::f32)](args, team.share(outputs_, part));
  });
}

}  // namespace ql
