#include "lattice/field/random.hpp"

#include "kernels/sites/site.hpp"

namespace ql {
namespace {

void fill_sources(FieldSpan field, int sources, abi::FillRandom::Kind kind, const abi::RandomStream& first) {
  const FieldShape& shape = field.shape();
  ensure(shape.precision != Precision::i16, "random numbers have 64 or 32 bits");
  run_at_sites(
      field, field.lattice().backend().sites->fill_random[index_of(shape.precision)],
      {field.data(), shape.sources, sources, shape.ls * shape.components, kind, first, holds_quarks(shape)});
}

}  // namespace

double uniform_number(const abi::RandomStream& stream) { return kernels::SiteRandom(stream, 0).uniform(); }

void fill_gaussian(FieldSpan field, std::uint64_t seed, RandomUse use, std::uint64_t first_stream) {
  fill_sources(field, field.shape().sources, abi::FillRandom::Kind::gaussian,
               random_stream(seed, use, first_stream));
}

void fill_uniform(FieldSpan field, const abi::RandomStream& first) {
  fill_sources(field, field.shape().sources, abi::FillRandom::Kind::square, first);
}

void fill_phases(FieldSpan field, int sources, const abi::RandomStream& first) {
  fill_sources(field, sources, abi::FillRandom::Kind::phase, first);
}

}  // namespace ql
