// The readers of quark fields and propagators.
#include <cmath>

#include "io/spinor_reader.hpp"
#include "lattice/field/random.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/temporary_file.hpp"

namespace ql::test {
namespace {

Lattice& quark_lattice() {
  static Lattice lattice({2, 2, 2, 2}, lattice_with("threads=1"));
  return lattice;
}

std::vector<std::string> spinor_seeds() {
  const TemporaryFile file("");
  std::vector<std::string> seeds;
  const auto add = [&](const FieldShape& shape, SpinorFormat format, int bits, SpinorFile::Content content) {
    const Field field(quark_lattice(), shape);
    fill_gaussian(field, 1);
    SpinorFile writer(quark_lattice(), file.path(), {format, bits, "<a>"}, content, shape);
    writer.append(field, field);
    writer.commit();
    seeds.push_back(contents_of(file.path()));
  };
  using enum SpinorFile::Content;
  add({.sources = 2}, SpinorFormat::scidac, 32, propagator);
  add({}, SpinorFormat::scidac, 64, spinors);
  add({.components = abi::colours, .sources = 2}, SpinorFormat::scidac, 64, spinors);
  add({.ls = 2}, SpinorFormat::npy, 32, spinors);
  add({.components = abi::colours, .sources = 2}, SpinorFormat::npy, 64, spinors);
  return seeds;
}

bool read_spinor_file(std::string_view input) {
  const char* const path = file_holding(input);
  SpinorFileInfo info;
  if (!is_taken([&] { info = spinor_file_info(path); })) return false;
  const FieldShape shape{.components = info.components, .sources = std::min(info.count, 2), .ls = info.ls};
  const Field fields(quark_lattice(), shape);
  const Field sources(quark_lattice(), shape);
  const bool taken = is_taken([&] {
    read_spinors(fields, info.has_sources ? std::optional<FieldSpan>(sources) : std::nullopt, path,
                 {.first = info.count - shape.sources, .ignore_checksum = input.back() % 2 == 1});
  });
  for (const FieldView field : {FieldView(fields), FieldView(sources)})
    for (const Complex z : plain_numbers(field))
      ensure(taken ? std::isfinite(z.real()) && std::isfinite(z.imag()) : z == 0.0,
             "a file gives finite numbers, or leaves the field alone");
  return taken;
}

}  // namespace

const FuzzTarget spinor_files{"spinor_files", spinor_seeds, read_spinor_file};

}  // namespace ql::test
