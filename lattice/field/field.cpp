#include "lattice/field/field.hpp"

#include <utility>

#include "kernels/abi/blas.hpp"
#include "kernels/simd/side_by_side.hpp"

namespace ql {
namespace {

/// Converts the precision of `count` sources, which begin at `in_first` in `in` and at `out_first` in `out`.
void convert_sources(FieldSpan out, int out_first, FieldView in, int in_first, int count, int runs) {
  const FieldShape& to = out.shape();
  const FieldShape& from = in.shape();
  const bool narrowing = bits(to.precision) < bits(from.precision);
  const FieldView narrow = narrowing ? FieldView(out) : in;
  const FieldView wide = narrowing ? in : FieldView(out);
  const abi::Convert args{.out = out.data() + out.vector_bytes() / to.sources * out_first,
                          .in = in.data() + in.vector_bytes() / from.sources * in_first,
                          .blocks = to.blocks() / to.sources * count,
                          .runs = runs,
                          .out_run = to.components / runs,
                          .in_run = from.components / runs,
                          .out_blocks = to.blocks(),
                          .in_blocks = from.blocks(),
                          .split = static_cast<int>(wide.vectors() / narrow.vectors()),
                          .out_width = out.width(),
                          .in_width = in.width()};
  const auto convert = out.lattice().backend().blas->convert[index_of(to.precision)][index_of(from.precision)];
  for_each_range(narrow, [&](int, Range vectors) { convert(args, vectors); });
}

}  // namespace

int FieldView::width() const {
  if (shape_.coarse != nullptr) return 1;
  return kernels::width_of_block(lattice_->backend().numbers_per_load[index_of(shape_.precision)],
                                 shape_.components);
}

abi::SiteMap FieldView::site_map() const {
  abi::SiteMap map = lattice_->site_maps(shape_.precision).on_backend(shape_.sites);
  map.has_pairs = width() == 2;
  return map;
}

Field::Field(Lattice& lattice, const FieldShape& shape)
    : Field(lattice, shape, lattice.allocate_field(FieldView(lattice, shape, nullptr).bytes(), shape.sites)) {}

Field::Field(Lattice& lattice, const FieldShape& shape, SpareMemory::Block block)
    : FieldSpan(lattice, shape, block.data()), block_(std::move(block)) {
  zero(*this);
}

void for_each_range(FieldView field, FunctionRef<void(int part, Range vectors)> work) {
  const Team& team = field.lattice().team();
  const std::int64_t vectors = field.vectors_per_parity();
  team.for_each_part([&](int part) {
    const Range mine = team.share(vectors, part);
    work(part, mine);
    if (field.shape().sites == Sites::all) work(part, {vectors + mine.begin, vectors + mine.end});
  });
}

void zero(FieldSpan field) {
  const std::size_t size = field.vector_bytes();
  for_each_range(field, [&](int, Range vectors) {
    field.lattice().backend().memory->zero(field.data() + vectors.begin * size,
                                           (vectors.end - vectors.begin) * size);
  });
}

void copy_sources(FieldSpan out, int out_first, FieldView in, int in_first, int count) {
  ensure(out.shape().with_sources(1).in(in.shape().precision) == in.shape().with_sources(1) &&
             out_first + count <= out.shape().sources && in_first + count <= in.shape().sources,
         "both fields have the sources that are copied");
  if (out.shape().precision != in.shape().precision)
    return convert_sources(out, out_first, in, in_first, count, 1);
  const std::size_t size = out.vector_bytes() / out.shape().sources;
  const abi::Rows args{out.data() + out_first * size, in.data() + in_first * size, out.vector_bytes(),
                       in.vector_bytes(), count * size};
  for_each_range(out, [&](int, Range vectors) { out.lattice().backend().memory->copy_rows(args, vectors); });
}

void copy(FieldSpan out, FieldView in, int runs) {
  const abi::Backend& backend = out.lattice().backend();
  const FieldShape& to = out.shape();
  const FieldShape& from = in.shape();
  if (to.precision == from.precision) {
    ensure(to == from, "a copy keeps its shape");
    if (out.data() == in.data()) return;
    const std::size_t size = out.vector_bytes();
    for_each_range(out, [&](int, Range vectors) {
      backend.memory->queue_copy(out.data() + vectors.begin * size, in.data() + vectors.begin * size,
                                 (vectors.end - vectors.begin) * size);
    });
    return;
  }
  ensure(to.sites == from.sites && to.blocks() == from.blocks() && to.components <= from.components,
         "a conversion keeps its shape");
  convert_sources(out, 0, in, 0, to.sources, runs);
}

}  // namespace ql
