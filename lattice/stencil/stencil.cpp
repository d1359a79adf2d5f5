#include "lattice/stencil/stencil.hpp"

#include <cstdlib>

#include "comm/spin_wait.hpp"
#include "lattice/field/vector_format.hpp"

namespace ql {
namespace {

std::complex<double> phase_of(const Coord& winding, const BoundaryPhases& phases) {
  std::complex<double> product = 1;
  for (int axis = 0; axis < axes; ++axis)
    for (int turn = 0; turn < std::abs(winding[axis]); ++turn)
      product *= winding[axis] > 0 ? phases[axis] : std::conj(phases[axis]);
  return product;
}

}  // namespace

const std::vector<Coord>& nearest_neighbours() {
  static const std::vector<Coord> offsets{step_of(0), step_of(1), step_of(2), step_of(3),
                                          step_of(4), step_of(5), step_of(6), step_of(7)};
  return offsets;
}

Stencil::Stencil(Lattice& lattice, Precision precision, Sites target, const std::vector<Coord>& offsets,
                 const OwnTiles& tiles, const CoarseGrid* coarse)
    : lattice_(lattice),
      precision_(precision),
      source_(source_sites(target, offsets)),
      neighbours_per_step_(static_cast<int>(offsets.size())),
      table_(make_stencil_table(lattice.geometry(coarse), lattice.tiling(precision, coarse), lattice.team(),
                                target, offsets, tiles)),
      vectors_(*lattice.backend().memory, table_.vectors),
      neighbours_(*lattice.backend().memory, table_.neighbours),
      permuted_lanes_(*lattice.backend().memory, table_.permuted_lanes),
      selections_(*lattice.backend().memory, table_.selections),
      selected_lanes_(*lattice.backend().memory, table_.selected_lanes),
      halo_sites_(*lattice.backend().memory, table_.halo_sites),
      records_(*lattice.backend().memory, table_.records) {}

double Stencil::interior_share() const {
  std::int64_t interior = 0;
  for (const PartSteps& part : table_.parts) interior += part.interior.end - part.interior.begin;
  return static_cast<double>(interior) / static_cast<double>(table_.parts.back().boundary.end);
}

PhasedPermutations Stencil::permutations_for(const BoundaryPhases& phases) const {
  const abi::Backend& backend = lattice_.backend();
  const VectorFormat format(backend, precision_);
  PhasedPermutations result;
  lattice_.comm().together([&] {
    with_real_type(precision_, [&]<class Real>(Real) {
      std::vector<abi::LanePermutation> permutations = table_.permutations;
      std::vector<Real> factors(permutations.size() * format.reals());
      for (std::size_t permutation = 0; permutation < permutations.size(); ++permutation)
        for (int lane = 0; lane < std::ssize(table_.windings[permutation]); ++lane) {
          const std::complex<double> phase = phase_of(table_.windings[permutation][lane], phases);
          LaneValues<Real>(factors.data(), format, lane).set(static_cast<int>(permutation), phase);
          if (phase != 1.0) permutations[permutation].phased = true;
        }
      result = {{*backend.memory, permutations}, {*backend.memory, factors}};
    });
  });
  return result;
}

Precision Stencil::sent_precision(const Faces& faces) const {
  // On a reproducible lattice, halos have the precision of the arithmetic. Rounding them to 16 bits would make
  // the result depend on the rank grid.
  return lattice_.settings().reproducible ? precision_ : faces.field.shape().precision;
}

std::size_t Stencil::site_bytes(const Faces& faces) const {
  return block_bytes(sent_precision(faces), faces.components) * faces.field.shape().blocks();
}

HaloSpec Stencil::halo_spec(const Faces& faces) const {
  HaloSpec spec{.routes = {}, .memory = lattice_.backend().memory, .transport = faces.transport};
  for (const Face& face : table_.faces)
    spec.routes.push_back({.to_rank = lattice_.grid().neighbour(-face.displacement),
                           .from_rank = lattice_.grid().neighbour(face.displacement),
                           .send_bytes = face.send_sites * site_bytes(faces),
                           .receive_bytes = face.receive_sites * site_bytes(faces)});
  return spec;
}

HaloExchange& Stencil::exchange_for(const Faces& faces) {
  for (const auto& [bytes, exchange] : exchanges_)
    if (bytes == site_bytes(faces)) return *exchange;
  // Eight exchanges are enough for every precision and batch of a few solvers. The limit bounds the memory of a
  // program that tries many values of Ls or many numbers of sources. All ranks drop the same exchange, because
  // they have all made the same exchanges.
  constexpr std::size_t most_kept = 8;
  std::unique_ptr<HaloExchange> made = lattice_.comm().connect(halo_spec(faces));
  if (exchanges_.size() == most_kept) exchanges_.erase(exchanges_.begin());
  return *exchanges_.emplace_back(site_bytes(faces), std::move(made)).second;
}

void Stencil::pack(HaloExchange& halos, const Faces& faces, int part) const {
  for (std::size_t i = 0; i < table_.faces.size(); ++i) {
    const Face& face = table_.faces[i];
    abi::Pack args{.message = halos.message(i),
                   .field = faces.field.data(),
                   .records = records_.as<abi::FaceRecord>() + face.records.begin,
                   .selections = selections_.as<abi::Selection>(),
                   .selected_lanes = selected_lanes_.as<std::uint8_t>(),
                   .blocks = faces.field.shape().blocks(),
                   .projector = 0,
                   .float_halo = sent_precision(faces) != faces.field.shape().precision};
    faces.pack(args, face.displacement, lattice_.team().share(face.records.end - face.records.begin, part));
  }
}

void Stencil::fill(HaloExchange& halos, const Faces& faces) const {
  halos.open();
  lattice_.team().for_each_part([&](int part) { pack(halos, faces, part); });
  halos.send();
  spin_wait([&] { return halos.test(); });
}

void Stencil::with_halo(const PhasedPermutations& permutations, const Faces& faces,
                        FunctionRef<void(const abi::StencilTable&)> work) {
  if (table_.faces.empty()) return work(for_kernels(permutations));
  HaloExchange& halos = exchange_for(faces);
  fill(halos, faces);
  work(for_kernels(permutations, faces, halos));
  halos.close();
}

void Stencil::for_each_part(FunctionRef<void(Range)> work) const {
  lattice_.team().for_each_part([&](int part) {
    for (const Range steps : {table_.parts[part].interior, table_.parts[part].boundary})
      if (steps.begin < steps.end) work(steps);
  });
}

Buffer Stencil::halo_of(const Faces& faces) {
  if (table_.faces.empty()) return {};
  const HaloSpec spec = halo_spec(faces);
  Buffer kept = lattice_.allocate(spec.halo_bytes());
  const std::unique_ptr<HaloExchange> halos = lattice_.comm().connect(spec);
  fill(*halos, faces);
  spec.memory->copy(kept.data(), halos->halo(), kept.bytes());
  halos->close();
  return kept;
}

abi::StencilTable Stencil::for_kernels(const PhasedPermutations& permutations) const {
  return {.vectors = vectors_.as<std::int32_t>(),
          .neighbours = neighbours_.as<abi::Neighbour>(),
          .neighbours_per_step = neighbours_per_step_,
          .permutations = permutations.permutations.as<abi::LanePermutation>(),
          .permuted_lanes = permuted_lanes_.as<std::uint8_t>(),
          .phases = permutations.phases.data(),
          .selections = selections_.as<abi::Selection>(),
          .selected_lanes = selected_lanes_.as<std::uint8_t>(),
          .halo_sites = halo_sites_.as<std::int32_t>(),
          .halo = nullptr,
          .float_halo = false};
}

abi::StencilTable Stencil::for_kernels(const PhasedPermutations& permutations, const Faces& faces,
                                       HaloExchange& halos) const {
  abi::StencilTable table = for_kernels(permutations);
  table.halo = halos.halo();
  table.float_halo = sent_precision(faces) != faces.field.shape().precision;
  return table;
}

void Stencil::sweep(const PhasedPermutations& permutations, const Faces& faces,
                    std::span<const PartSteps> parts, Kernel kernel) {
  const FieldShape& shape = faces.field.shape();
  ensure(arithmetic(shape.precision) == precision_ && shape.sites == source_,
         "a stencil reads the field that its table was made for");
  const Team& team = lattice_.team();
  const abi::StencilTable without_halo = for_kernels(permutations);
  abi::StencilTable table = without_halo;
  const auto compute = [&](int part, Range steps) {
    const Range interior = parts[part].interior;
    if (steps.begin < steps.end)
      kernel(steps.begin >= interior.begin && steps.end <= interior.end ? without_halo : table, part, steps);
  };
  if (table_.faces.empty()) {
    team.for_each_part([&](int part) {
      compute(part, parts[part].interior);
      compute(part, parts[part].boundary);
    });
    return;
  }

  HaloExchange& halos = exchange_for(faces);
  table = for_kernels(permutations, faces, halos);
  const auto pack_part = [&](int part) { pack(halos, faces, part); };
  run_overlapped(team, halos, {parts, pack_part, compute, lattice_.device() != nullptr},
                 lattice_.sweep_times());
}

}  // namespace ql
