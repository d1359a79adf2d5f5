#include "solvers/multigrid/setup_file.hpp"

#include <cmath>

#include "base/options.hpp"
#include "base/text.hpp"
#include "io/checksum.hpp"
#include "io/formats.hpp"
#include "lattice/host_spinors.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {
namespace {

constexpr std::string_view setup_magic = "quarkline-multigrid ";
constexpr int setup_version = 1;
constexpr std::int64_t header_bytes = 256, checksum_bytes = 8;

constexpr OptionSpec header_specs[] = {
    {"lattice", OptionType::four_integers, "", ""},
    {"matrix", OptionType::text, "", ""},
    {"numbers", OptionType::integer, "", ""},
    {"links", OptionType::integer, "", "", "", 0, 0x1p52},
    {"vectors", OptionType::integer, "", "", "", 1, max_multigrid_vectors},
};

io::Body vector_body(const Lattice& lattice, const FieldShape& shape) {
  return {lattice.geometry().global,
          2 * shape.depth * shape.components,
          4,
          std::endian::little,
          io::ChecksumKind::scidac,
          x_fastest,
          shape.sites};
}

std::string checksum_record(const io::ChecksumWords& words) {
  return io::encoded(words[0], std::endian::little) + io::encoded(words[1], std::endian::little);
}

/// Returns the number of vectors.
int check_header(ParallelFile& file, const SetupOrigin& origin, const io::Body& body) {
  const std::string text = io::read_bytes(file, 0, header_bytes);
  if (!text.starts_with(setup_magic)) io::reject("this is not a multigrid set-up");
  const std::string_view rest = std::string_view(text).substr(setup_magic.size());
  const std::string_view version = rest.substr(0, rest.find('\n'));
  if (parse_integer(version) != setup_version)
    io::reject("the set-up has version {}, but this release reads {}", printable(version), setup_version);
  Options header({"set-up", header_specs});
  try {
    header.parse(rest.substr(version.size()));
    for (const OptionSpec& spec : header_specs)
      if (!header.has(spec.key)) refuse("it lacks {}", spec.key);
  } catch (const Error& error) {
    io::reject("the header is corrupt: {}", error.what());
  }

  const auto require = [](std::string_view what, const auto& stored, const auto& needed) {
    if (stored != needed) fail(Status::mismatch, "the set-up is for {} {}, not {}", what, stored, needed);
  };
  require("the lattice", extents_text(header.four_integers("lattice")), extents_text(body.dims));
  require("the matrix", printable(header.text("matrix")), origin.matrix);
  require("sites whose count of numbers is", header.integer("numbers"), body.site_reals / 2);
  require("other links, whose checksum is", header.integer("links"), origin.links);
  const std::int64_t expected = header_bytes + header.integer("vectors") * (body.bytes() + checksum_bytes);
  if (file.size() != expected)
    io::reject("the file has {} bytes, but its header implies {}", file.size(), expected);
  return static_cast<int>(header.integer("vectors"));
}

/// This rank's sites of one vector.
void read_vector(ParallelFile& file, std::int64_t offset, const io::Body& body, const Geometry& geometry,
                 io::Checksum& checksum, double* reals) {
  std::vector<std::byte> bytes;
  io::for_each_run(body, geometry, [&](Range run) {
    bytes.resize((run.end - run.begin) * body.site_bytes());
    file.read(offset + run.begin * body.site_bytes(), bytes);
    for (std::int64_t site = run.begin; site < run.end; ++site) {
      const std::byte* const stored = &bytes[(site - run.begin) * body.site_bytes()];
      checksum.add_site(site, stored);
      for (int k = 0; k < body.site_reals; ++k) *reals++ = body.real_at(stored, k);
    }
  });
}

}  // namespace

void write_setup(const std::string& path, const SetupOrigin& origin, const VectorSet& vectors) {
  Lattice& lattice = vectors.lattice();
  const io::Body body = vector_body(lattice, vectors.shape());
  io::LatticeWriter writer(lattice.comm(), lattice.geometry(), path);
  const std::string header =
      fmt::format("{}{}\nlattice={}\nmatrix={}\nnumbers={}\nlinks={}\nvectors={}\n", setup_magic, setup_version,
                  extents_text(body.dims), origin.matrix, body.site_reals / 2, origin.links, vectors.size());
  writer.append(fmt::format("{:<{}}\n", header, header_bytes - 1));
  std::vector<Complex> array;
  lattice.comm().together([&] { array.resize(plain_size(vectors[0])); });
  for (int i = 0; i < vectors.size(); ++i) {
    export_plain(vectors[i], array.data());
    writer.append(body, array,
                  [](const io::ChecksumWords& words) { return io::Frame{"", checksum_record(words)}; });
  }
  writer.commit();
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
    std::vector<Complex> array;
    for (int i = 0; i < count; ++i) {
      const std::int64_t offset = header_bytes + i * (body.bytes() + checksum_bytes);
      io::Checksum checksum(body);
      comm.together([&] {
        array.resize(plain_size(vectors[i]));
        read_vector(*file, offset, body, lattice.geometry(), checksum, reinterpret_cast<double*>(array.data()));
      });
      const std::string found = checksum_record(checksum.total(comm));
      comm.together([&] {
        if (io::read_bytes(*file, offset + body.bytes(), checksum_bytes) != found)
          io::reject("checksum mismatch in vector {}", i);
      });
      import_plain(vectors[i], array.data());
    }
    return vectors;
  });
}

}  // namespace ql
