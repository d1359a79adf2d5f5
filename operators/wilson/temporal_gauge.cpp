#include "operators/wilson/temporal_gauge.hpp"

namespace ql {
namespace {

abi::WideField as_wide(FieldView field) {
  return {field.data(),
          static_cast<int>(field.tiling().vectors() / field.lattice().tiling(Precision::f32).vectors())};
}

void rotate_by(FieldView rotations, FieldSpan spinors, Dagger dagger) {
  const FieldShape& shape = spinors.shape();
  const abi::RotateSpinors args{spinors.data(), shape.blocks(), rotations[shape.sites].data(),
                                dagger == Dagger::yes};
  const auto kernel = spinors.lattice().backend().temporal_gauge->rotate_spinors[index_of(shape.precision)];
  for_each_range(spinors, [&](int, Range vectors) { kernel(args, vectors); });
}

class FrozenRotation final : public ColourRotation {
 public:
  explicit FrozenRotation(FieldView rotations) : rotations_(rotations.lattice(), rotations.shape()) {
    copy(rotations_, rotations);
  }

  void rotate(FieldSpan spinors, Dagger dagger) override { rotate_by(rotations_, spinors, dagger); }
  std::unique_ptr<ColourRotation> frozen() override { return std::make_unique<FrozenRotation>(rotations_); }

 private:
  Field rotations_;
};

}  // namespace

bool TemporalGauge::is_offered() const {
  // Other links than those of SU(N) would stay as they are.
  return lattice().backend().temporal_gauge != nullptr && !lattice().settings().reproducible &&
         given_.gauge().compressible(Precision::f32);
}

abi::WideLinks TemporalGauge::wide_links() {
  return {as_wide(given_[Precision::f64]), given_.rows(Precision::f64)};
}

void TemporalGauge::find_lines() {
  const StencilTable& table = stencil().table();
  permutations_ = stencil().permutations_for(periodic);
  std::vector<std::int32_t> starts;
  lattice().comm().together([&] {
    later_.assign(table.vectors.size() - 1, -1);
    for (std::size_t step = 0; step < later_.size(); ++step) {
      const abi::Neighbour& forward = table.neighbours[step * abi::directions + 2 * time_axis];
      const abi::Neighbour& backward = table.neighbours[step * abi::directions + 2 * time_axis + 1];
      if (forward.permutation == 0) later_[table.vectors[step]] = forward.vector;
      if (backward.permutation != 0) starts.push_back(table.vectors[step]);
    }
  });
  starts_ = std::move(starts);
}

FieldView TemporalGauge::rotations() {
  return rotations_.get(
      lattice(), {.precision = Precision::f32, .components = abi::matrix_size}, version(),
      [&](FieldSpan field) {
        if (starts_.empty()) find_lines();
        const abi::FindRotations args{field.data(), wide_links(), starts_.data(), later_.data()};
        const Team& team = lattice().team();
        team.for_each_part(
            [&](int part) { kernels().find_rotations(args, team.share(std::ssize(starts_), part)); });
      });
}

FieldView TemporalGauge::links(Precision precision) {
  const int rows = given_.rows(precision);
  const FieldShape shape{.precision = precision, .components = abi::directions * rows * abi::colours};
  return links_[index_of(precision)].get(lattice(), shape, version(), [&](FieldSpan field) {
    Buffer& unit_links = unit_links_[index_of(precision)];
    if (unit_links.data() == nullptr) unit_links = lattice().allocate(field.vectors());
    const FieldView g = rotations();
    const abi::RotateLinks common{
        {}, field.data(), rows, unit_links.as<std::uint8_t>(), wide_links(), g.data(), field.live_lanes()};
    const auto pack = [&](abi::Pack& args, const Coord&, Range records) { kernels().pack(args, records); };
    stencil().sweep(permutations_, {g, abi::matrix_size, Transport::messages, pack},
                    [&](const abi::StencilTable& table, int, Range steps) {
                      abi::RotateLinks args = common;
                      args.table = table;
                      kernels().rotate_links[index_of(precision)](args, steps);
                    });
  });
}

void TemporalGauge::rotate_clover(FieldSpan out, FieldView clover, Sites sites) {
  const abi::RotateClover args{out.data(), as_wide(clover), rotations()[sites].data()};
  for_each_range(out, [&](int, Range vectors) {
    kernels().rotate_clover[index_of(out.shape().precision)](args, vectors);
  });
}

void TemporalGauge::rotate(FieldSpan spinors, Dagger dagger) { rotate_by(rotations(), spinors, dagger); }

std::unique_ptr<ColourRotation> TemporalGauge::frozen() {
  return std::make_unique<FrozenRotation>(rotations());
}

}  // namespace ql
