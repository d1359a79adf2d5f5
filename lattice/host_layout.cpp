#include "lattice/host_layout.hpp"

#include <complex>

#include "lattice/site_access.hpp"

namespace ql {
namespace {

std::int64_t host_sites(const Lattice& lattice, Sites sites) {
  return volume(lattice.geometry().local) / (sites == Sites::all ? 1 : 2);
}

/// Calls move(a site's lane, the host's numbers for it, their count) for every site and source.
template <class Real, class HostNumber, class Span, class Move>
void transfer(Span field, HostNumber* array, const Move& move) {
  const FieldShape shape = field.shape();
  const Coord box = field.lattice().geometry().local;
  const std::int64_t sites = host_sites(field.lattice(), shape.sites);
  const int numbers = shape.depth * shape.components;
  // The x extent is even, so of sites 2 k and 2 k + 1 exactly one has each parity.
  const int halving = shape.sites == Sites::all ? 0 : 1;
  const HostAccess<Real> access(field);
  for_each_site(field, [&](const Site& site) {
    for (int source = 0; source < shape.sources; ++source) {
      const auto at = [&](const Coord& x) {
        return array + (source * sites + (lexical_index(x, box) >> halving)) * numbers;
      };
      prefetch_numbers(at(site.next), numbers);
      access.prefetch_next(site, source);
      move(access(site, source), at(site.x), numbers);
    }
  });
}

/// Calls f with the real types of the field and of the host.
template <class F>
void with_real_types(FieldView field, const HostLayout& layout, const F& f) {
  with_real_type(field.shape().precision,
                 [&](auto real) { with_real_type(layout.precision, [&](auto host) { f(real, host); }); });
}

}  // namespace

std::size_t host_bytes(const Lattice& lattice, const FieldShape& shape, const HostLayout& layout) {
  return block_bytes(layout.precision, shape.components) * shape.blocks() * host_sites(lattice, shape.sites);
}

void import_field(FieldSpan field, const HostLayout& layout, const void* array) {
  if (field.shape().precision == Precision::i16) {
    const Field floats(field.lattice(), field.shape().in(Precision::f32));
    import_field(floats, layout, array);
    copy(field, floats);
    return;
  }
  with_real_types(field, layout, [&]<class Real, class Host>(Real, Host) {
    transfer<Real>(field, static_cast<const std::complex<Host>*>(array),
                   [](auto lane, const auto* from, int count) {
                     for (int k = 0; k < count; ++k) lane.set(k, from[k]);
                   });
  });
}

void export_field(FieldView field, const HostLayout& layout, void* array) {
  if (field.shape().precision == Precision::i16) {
    const Field floats(field.lattice(), field.shape().in(Precision::f32));
    copy(floats, field);
    export_field(floats, layout, array);
    return;
  }
  with_real_types(field, layout, [&]<class Real, class Host>(Real, Host) {
    transfer<const Real>(field, static_cast<std::complex<Host>*>(array), [](auto lane, auto* to, int count) {
      for (int k = 0; k < count; ++k) to[k] = std::complex<Host>(lane[k]);
    });
  });
}

}  // namespace ql
