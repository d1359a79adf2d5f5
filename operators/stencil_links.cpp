#include "operators/stencil_links.hpp"

#include "gauge/paths.hpp"

namespace ql {

FieldView StencilLinks::operator[](Precision precision) {
  const MatrixView thin = gauge_->links();
  const int link_size = rows(precision) * abi::colours;
  const FieldShape shape{.precision = precision, .components = abi::directions * link_size};
  return links_[index_of(precision)].get(thin.lattice(), shape, gauge_->version(), [&](FieldSpan links) {
    if (abi::fewest_rows < abi::colours && compression_ == Compression::where_exact &&
        !gauge_->compressible(precision))
      thin.lattice().log()(LogLevel::info, "{}-bit links keep 18 reals: two rows give the third only to {:.1e}",
                           bits(precision), gauge_->compression_error());
    if (precision != Precision::f64) {
      copy(links, (*this)[Precision::f64], abi::directions);
      return;
    }
    std::vector<PathSum> single_steps(abi::directions);
    for (int direction = 0; direction < abi::directions; ++direction)
      single_steps[direction] = {Path{.steps = {direction}, .ends = {.start = 0, .end = 0}}};
    sum_paths(links, thin, single_steps, thin.lattice().backend().links->path_sum);
  });
}

}  // namespace ql
