#include "lattice/field/random.hpp"

#include <Random123/philox.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lattice/field/site_access.hpp"

namespace ql {

double SiteRandom::uniform() {
  if (drawn_ % words_.size() == 0) {
    const auto block = r123::Philox4x64()({{site_, stream_, drawn_ / words_.size(), 0}}, {{key_[0], key_[1]}});
    std::copy(block.begin(), block.end(), words_.begin());
  }
  return static_cast<double>((words_[drawn_++ % words_.size()] >> 11) + 1) * 0x1p-53;
}

std::complex<double> SiteRandom::gaussian() {
  const double radius = std::sqrt(-std::log(uniform()));
  return std::polar(radius, 2 * std::numbers::pi * uniform());
}

void fill_gaussian(FieldSpan field, std::uint64_t seed, RandomUse use, std::uint64_t first_stream) {
  const FieldShape& shape = field.shape();
  with_real_type(shape.precision, [&]<class Real>(Real) {
    const CpuAccess<Real> access(field);
    for_each_site(field, [&](const Site& site) {
      for (int source = 0; source < shape.sources; ++source) {
        SiteRandom random(seed, use, field.lattice().geometry().global_index(site.x), first_stream + source);
        for (int k = 0; k < shape.depth * shape.components; ++k) access(site, source).set(k, random.gaussian());
      }
    });
  });
}

}  // namespace ql
