#include "solvers/multigrid/setup_file.hpp"

#include "io/formats.hpp"
#include "io/own_format.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {
namespace {

constexpr OptionSpec header_specs[] = {
    {"lattice", OptionType::four_integers, "", ""},
    {"matrix", OptionType::text, "", ""},
    {"numbers", OptionType::integer, "", ""},
    {"links", OptionType::integer, "", "", "", 0, 0x1p52},
    {"vectors", OptionType::integer, "", "", "", 1, max_multigrid_vectors},
};
constexpr io::OwnFormat setup_format{io::setup_magic, 1, "multigrid set-up", header_specs};

io::Body vector_body(const Lattice& lattice, const FieldShape& shape) {
  return io::own_body(lattice.geometry().global, shape.ls * shape.components, sizeof(float), shape.sites);
}

/// Returns the number of vectors.
int check_header(ParallelFile& file, const SetupOrigin& origin, const io::Body& body) {
  const Options header = setup_format.read_header(file).words;
  setup_format.require("the lattice", extents_text(header.four_integers("lattice")), extents_text(body.dims));
  setup_format.require("the matrix", header.text("matrix"), origin.matrix);
  setup_format.require("sites whose count of numbers is", std::to_string(header.integer("numbers")),
                       std::to_string(body.site_reals / 2));
  setup_format.require("other links, whose checksum is", std::to_string(header.integer("links")),
                       std::to_string(origin.links));
  io::require_size(file, io::own_header_bytes + header.integer("vectors") * io::checked_bytes(body));
  return static_cast<int>(header.integer("vectors"));
}

}  // namespace

void write_setup(const std::string& path, Overwrite overwrite, const SetupOrigin& origin,
                 const VectorSet& vectors) {
  Lattice& lattice = vectors.lattice();
  const io::Body body = vector_body(lattice, vectors.shape());
  io::LatticeWriter writer(lattice.comm(), lattice.geometry(), path, {overwrite, FileKind::setup});
  writer.append(setup_format.header(fmt::format("lattice={}\nmatrix={}\nnumbers={}\nlinks={}\nvectors={}\n",
                                                extents_text(body.dims), origin.matrix, body.site_reals / 2,
                                                origin.links, vectors.size())));
  std::vector<Complex> array;
  lattice.comm().together([&] { array.resize(plain_size(vectors[0])); });
  for (int i = 0; i < vectors.size(); ++i) {
    export_plain(vectors[i], array.data());
    io::append_checked(writer, body, array);
  }
  writer.commit();
}

std::string stored_matrix(const std::string& path, Communicator& comm) {
  return io::naming(path, [&] {
    const std::unique_ptr<ParallelFile> file = comm.open(path, FileAccess::read);
    std::string matrix;
    comm.together([&] { matrix = setup_format.read_header(*file).words.text("matrix"); });
    return matrix;
  });
}

VectorSet read_setup(const std::string& path, const SetupOrigin& origin, Lattice& lattice,
                     const FieldShape& shape) {
  Communicator& comm = lattice.comm();
  const io::Body body = vector_body(lattice, shape);
  return io::naming(path, [&] {
    const std::unique_ptr<ParallelFile> file = comm.open(path, FileAccess::read);
    int count = 0;
    comm.together([&] { count = check_header(*file, origin, body); });
    VectorSet vectors(lattice, shape);
    vectors.resize(count);
    for (int i = 0; i < count; ++i) {
      const std::int64_t offset = io::own_header_bytes + i * io::checked_bytes(body);
      import_plain(
          vectors[i],
          io::read_checked(comm, *file, offset, body, lattice.geometry(), fmt::format("vector {}", i)).data());
    }
    return vectors;
  });
}

}  // namespace ql
