#include "measure/noise.hpp"

#include "lattice/field/random.hpp"

namespace ql {
namespace {

void require_fit(const NoiseSettings& settings, const Geometry& geometry, const FieldShape& shape) {
  require_valid(settings);
  if (!holds_quarks(shape) || shape.coarse != nullptr) refuse("noise can fill only a field of quarks");
  if (settings.dilution.spin && shape.components != abi::spinor_size)
    refuse("staggered quarks have no spin in which to dilute noise");
  if (settings.dilution.even_odd && shape.sites != Sites::all)
    refuse("even-odd dilution needs a field on all sites, but this one has only the {} sites",
           sites_name(shape.sites));
  const int first = geometry.first_inner_slice();
  const int end = geometry.far_slice();
  if (settings.slice && !geometry.is_inner_slice(*settings.slice))
    refuse("the noise is to lie on the slice t={}, but quarks live on the slices from {} to {}",
           *settings.slice, first, end - 1);
  if (settings.dilution.interlace > end - first)
    refuse("noise cannot be interlaced every {} slices, because quarks live on only {}",
           settings.dilution.interlace, end - first);
}

/// The arguments of the kernel, without the field and the first share.
abi::FillNoise noise_shares(const NoiseSettings& settings, const Geometry& geometry, const FieldShape& shape) {
  require_fit(settings, geometry, shape);
  const Dilution& dilution = settings.dilution;
  const int first = settings.slice.value_or(geometry.first_inner_slice());
  const int end = settings.slice ? first + 1 : geometry.far_slice();
  return {.field = nullptr,
          .sources = shape.sources,
          .ls = shape.ls,
          .components = shape.components,
          .kind = settings.kind,
          .random = random_stream(settings.seed, RandomUse::diluted_noise, settings.hit),
          .first_share = 0,
          .first_slice = first,
          .end_slice = end,
          .time_classes = dilution.time == Dilution::Time::full ? end - first : std::max(dilution.interlace, 1),
          .parity_classes = dilution.even_odd ? 2 : 1,
          .spin_classes = dilution.spin ? abi::spins : 1,
          .colour_classes = dilution.colour ? abi::colours : 1};
}

int share_count(const abi::FillNoise& shares) {
  return shares.time_classes * shares.parity_classes * shares.spin_classes * shares.colour_classes;
}

}  // namespace

void require_valid(const NoiseSettings& settings) {
  const Dilution& dilution = settings.dilution;
  if (dilution.time == Dilution::Time::interlaced && dilution.interlace < 1)
    refuse("interlaced dilution in time needs an interlace of at least 1 slice, not {}", dilution.interlace);
  if (dilution.time != Dilution::Time::interlaced && dilution.interlace != 0)
    refuse("an interlace of {} slices needs interlaced dilution in time", dilution.interlace);
  if (settings.slice && dilution.time != Dilution::Time::none)
    refuse("noise on one time slice cannot also be diluted in time");
}

int diluted_sources(const Lattice& lattice, const FieldShape& shape, const NoiseSettings& settings) {
  return share_count(noise_shares(settings, lattice.geometry(), shape));
}

void require_diluted_sources(const Lattice& lattice, const FieldShape& shape, const NoiseSettings& settings,
                             int first) {
  const int count = diluted_sources(lattice, shape, settings);
  if (first < 0 || first > count - shape.sources)
    refuse("the call asks for the noise sources {} to {}, but this dilution has only those from 0 to {}", first,
           std::int64_t{first} + shape.sources - 1, count - 1);
}

void fill_noise(FieldSpan field, const NoiseSettings& settings, int first) {
  Lattice& lattice = field.lattice();
  const FieldShape& shape = field.shape();
  require_diluted_sources(lattice, shape, settings, first);
  abi::FillNoise args = noise_shares(settings, lattice.geometry(), shape);

  // Site kernels cannot write 16 bits.
  std::optional<Field> wider;
  const FieldSpan filled =
      shape.precision == Precision::i16 ? wider.emplace(lattice, shape.in(Precision::f32)) : field;
  args.field = filled.data();
  args.first_share = first;
  run_at_sites(filled, lattice.backend().sites->fill_noise[index_of(filled.shape().precision)], args);
  if (wider) copy(field, *wider);
}

}  // namespace ql
