// Sources, noise and files of quarks, with each rank holding its results against a serial lattice of its own.
#include "comm/mpi/mpi_communicator.hpp"
#include "io/spinor_reader.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "measure/noise.hpp"
#include "measure/quark_source.hpp"
#include "tests/mpi/splits.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/forces.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace quark_fields_test {
namespace {

struct TwoLattices {
  explicit TwoLattices(const Split& split)
      : alone(split.dims, lattice_with("threads=1")),
        together(split.dims, lattice_with("threads=1 ranks=" + coord_text(split.ranks)),
                 mpi_communicator(MPI_COMM_WORLD)) {}

  /// This rank's part of each source of a field on the serial lattice.
  Array local(FieldView whole) const {
    const Geometry& block = together.geometry();
    std::vector<Array> parts(whole.shape().sources);
    for (int i = 0; i < whole.shape().sources; ++i)
      parts[i] = part_of(column(plain_numbers(whole), i, whole.shape().sources), block.global, Sites::all,
                         block.origin, block.local);
    return joined(parts);
  }

  Lattice alone, together;
};

/// The path of rank 0's file, once that rank has written it.
std::string shared_path(const TemporaryFile& file) {
  std::string path = file.path();
  MPI_Bcast(path.data(), static_cast<int>(path.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
  return path;
}

}  // namespace

TEST_CASE("diluted noise and wall sources are the serial ones on any grid", "[up_to_4]") {
  for (const Split& split : splits()) {
    CAPTURE(extents_text(split.dims), coord_text(split.ranks));
    TwoLattices lattices(split);
    const Field serial(lattices.alone, {.sources = 3});
    const Field parallel(lattices.together, {.sources = 3});
    for (const FieldSpan field : {FieldSpan(serial), FieldSpan(parallel)})
      fill_noise(
          field,
          {.seed = 4, .dilution = {.time = Dilution::Time::interlaced, .interlace = 2, .even_odd = true}}, 1);
    CHECK(plain_numbers(parallel) == lattices.local(serial));

    for (const FieldSpan field : {FieldSpan(serial), FieldSpan(parallel)}) {
      GaugeField gauge(field.lattice());
      gauge.set_random(3);
      QuarkSource(gauge, periodic, {.kind = SourceSettings::Kind::wall, .position = {1, 1, 0, 1}, .radius = 2})
          .fill(field, {2, 3});
    }
    CHECK(plain_numbers(parallel) == lattices.local(serial));
  }
}

TEST_CASE("a propagator is read on any grid, and damage that one rank sees is refused on all", "[up_to_4]") {
  for (const Split& split : splits())
    for (const SpinorFormat format : {SpinorFormat::scidac, SpinorFormat::npy}) {
      CAPTURE(extents_text(split.dims), coord_text(split.ranks));
      TwoLattices lattices(split);
      const FieldShape shape{.sources = 2};
      const Field solutions(lattices.alone, shape);
      const Field sources(lattices.alone, shape);
      import_plain(solutions, formula_spinor(2, split.dims, 2).data());
      import_plain(sources, formula_spinor(3, split.dims, 2).data());
      const TemporaryFile file("");
      SpinorFile writer(lattices.alone, file.path(), {format}, SpinorFile::Content::propagator, shape);
      writer.append(solutions, sources);
      writer.commit();

      const Field read(lattices.together, shape);
      std::string bytes = contents_of(file.path());
      const bool is_npy = format == SpinorFormat::npy;
      bytes.replace(is_npy ? bytes.size() - 2 : bytes.size() - 1000, 2, "\xf8\x7f");
      REQUIRE_ERROR(QL_BAD_FILE, is_npy ? "not finite" : "checksum mismatch",
                    read_spinors(read, {}, shared_path(TemporaryFile(bytes))));
      CHECK(length(plain_numbers(read)) == 0);

      const Field read_sources(lattices.together, shape);
      read_spinors(read, is_npy ? std::nullopt : std::optional<FieldSpan>(read_sources), shared_path(file));
      CHECK(plain_numbers(read) == lattices.local(solutions));
      if (!is_npy) CHECK(plain_numbers(read_sources) == lattices.local(sources));
    }
}

}  // namespace quark_fields_test
