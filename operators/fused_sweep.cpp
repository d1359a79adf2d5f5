#include "operators/fused_sweep.hpp"

namespace ql {

const Fusion* Fusions::of(FieldView out, const std::vector<Coord>& offsets, std::size_t link_bytes) {
  const FieldShape& shape = out.shape();
  const std::tuple key{shape.precision, shape.sites, shape.blocks(), offsets.size()};
  if (const auto known = known_.find(key); known != known_.end()) return known->second.get();

  Lattice& lattice = out.lattice();
  std::unique_ptr<Fusion> made;
  // The order in which directions are added depends on where the threads' and ranks' shares end.
  if (!lattice.settings().reproducible &&
      lattice.comm().maximum_of(lattice.tuning()[shape.precision].fuse == false ? 1 : 0) == 0) {
    FusedStencil& stencil = lattice.fused_stencil(shape.precision, shape.sites, offsets);
    const bool pays = choose_fusion(lattice.tuning()[shape.precision], lattice.placement(), link_bytes,
                                    shape.blocks(), stencil.gathered_share());
    if (lattice.comm().maximum_of(pays ? 0 : 1) == 0) {
      const FieldView like(lattice, shape.in(arithmetic(shape.precision)), nullptr);
      made = std::make_unique<Fusion>(
          Fusion{&stencil, lattice.allocate(stencil.accumulators() * like.vector_bytes())});
    }
  }
  return known_.emplace(key, std::move(made)).first->second.get();
}

}  // namespace ql
