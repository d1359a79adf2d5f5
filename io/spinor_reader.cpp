#include "io/spinor_reader.hpp"

#include <algorithm>

#include "io/checksum.hpp"
#include "io/formats.hpp"
#include "lattice/layout/application_spinors.hpp"

namespace ql {
namespace {

std::string quark_kind_text(int components, int ls) {
  return fmt::format("{}{}", components == abi::spinor_size ? "spinors" : "staggered fields",
                     ls > 1 ? fmt::format(" with {} flavours or slices in s", ls) : "");
}

void require_readable_into(FieldView fields, const std::optional<FieldSpan>& sources) {
  const FieldShape& shape = fields.shape();
  if (shape.sites != Sites::all || !holds_quarks(shape))
    refuse("a file is read into a quark field on all sites");
  if (!sources) return;
  if (&sources->lattice() != &fields.lattice() || sources->shape().in(shape.precision) != shape)
    refuse("the field for the sources must have the lattice, the kind and the count of that for the solutions");
  if (sources->data() == fields.data())
    refuse("the sources and the solutions cannot be read into the same field");
}

void require_match(const SpinorFileInfo& info, FieldView fields, const SpinorReadSettings& settings) {
  const Coord& dims = fields.lattice().geometry().global;
  const FieldShape& shape = fields.shape();
  if (info.dims != dims) io::reject("holds a {} lattice, not {}", extents_text(info.dims), extents_text(dims));
  if (info.components != shape.components || info.ls != shape.ls)
    io::reject("holds {}, not {}", quark_kind_text(info.components, info.ls),
               quark_kind_text(shape.components, shape.ls));
  if (!settings.first && info.count != shape.sources)
    io::reject("the number of fields in it is {}, not {}{}", info.count, shape.sources,
               info.count > shape.sources ? "; to read only some, say which is the first" : "");
  if (settings.first && *settings.first > info.count - shape.sources)
    io::reject("holds only the fields 0 to {}, not {} to {}", info.count - 1, *settings.first,
               std::int64_t{*settings.first} + shape.sources - 1);
}

/// Reads this rank's sites of one field, and returns their share of its checksum.
io::Checksum read_local_sites(std::vector<std::complex<double>>& block, ParallelFile& file, std::int64_t offset,
                              const io::Body& body, const Geometry& geometry) {
  block.resize(volume(geometry.local) * body.site_reals / 2);
  auto* reals = reinterpret_cast<double*>(block.data());
  io::Checksum checksum(body);
  io::for_each_run(body, geometry, [&](Range run) {
    io::stream_sites(file, offset, body, run, [&](std::int64_t site, const std::byte* bytes) {
      checksum.add_site(site, bytes);
      body.decode_site(reals, bytes);
      reals += body.site_reals;
    });
  });
  return checksum;
}

/// An import would silently drop numbers on a boundary in time, but they show that the file belongs to another
/// lattice.
void require_empty_boundaries(std::span<const std::complex<double>> block, const Geometry& geometry,
                              const std::string& name) {
  const std::size_t size = block.size() / geometry.local[time_axis];
  for (int t = 0; t < geometry.local[time_axis]; ++t)
    if (const int slice = geometry.origin[time_axis] + t;
        !geometry.is_inner_slice(slice) &&
        std::ranges::any_of(block.subspan(t * size, size), [](std::complex<double> z) { return z != 0.0; }))
      io::reject("{} is not zero on the slice t={}, where quarks vanish with time_boundary={}", name, slice,
                 geometry.time_boundary.name());
}

/// Returns a new field, shaped as `like`, with the fields at these places. `noun` names them in messages.
Field read_fields(FieldView like, ParallelFile& file, const io::Body& body,
                  const std::vector<io::SpinorHeader::Place>& places, const SpinorReadSettings& settings,
                  std::string_view noun) {
  Lattice& lattice = like.lattice();
  Communicator& comm = lattice.comm();
  Field all(lattice, like.shape());
  const Field one(lattice, like.shape().with_sources(1).in(arithmetic(like.shape().precision)));
  std::vector<std::complex<double>> block;
  for (int i = 0, number = settings.first.value_or(0); i < like.shape().sources; ++i, ++number) {
    const std::string name = fmt::format("its {} {}", noun, number);
    io::Checksum checksum(body);
    comm.together(
        [&] { checksum = read_local_sites(block, file, places[number].offset, body, lattice.geometry()); });
    const io::ChecksumWords found = checksum.total(comm);
    comm.together([&] {
      const io::ChecksumWords& stated = places[number].checksum;
      if (found != stated && !settings.ignore_checksum)
        io::reject(
            "checksum mismatch: the file has {:08x} {:08x}, {} gives {:08x} {:08x}; checksum=ignore reads it "
            "anyway",
            stated[0], stated[1], name, found[0], found[1]);
      require_empty_boundaries(block, lattice.geometry(), name);
    });
    const bool is_finite = ApplicationSpinors(lattice, {}, one.shape(), block.data()).import_to(one, {0, 1});
    if (comm.on_any_rank(!is_finite))
      io::reject("{} holds numbers that are not finite in {} bits", name, bits(one.shape().precision));
    copy_sources(all, i, one, 0, 1);
  }
  return all;
}

}  // namespace

void require_valid(const SpinorReadSettings& settings) {
  if (settings.first && *settings.first < 0)
    refuse("the fields of a file count from 0, so the first cannot be {}", *settings.first);
}

SpinorFileInfo spinor_file_info(const std::string& path) {
  return io::naming(path, [&] { return io::read_spinor_header(*open_alone(path, FileAccess::read)).info; });
}

void read_spinors(FieldSpan fields, const std::optional<FieldSpan>& sources, const std::string& path,
                  const SpinorReadSettings& settings) {
  require_valid(settings);
  require_readable_into(fields, sources);
  Communicator& comm = fields.lattice().comm();
  io::naming(path, [&] {
    const std::unique_ptr<ParallelFile> file = comm.open(path, FileAccess::read);
    io::SpinorHeader header;
    comm.together([&] {
      header = io::read_spinor_header(*file);
      require_match(header.info, fields, settings);
      if (sources && !header.info.has_sources)
        io::reject("holds no sources: only a propagator of spinors in the SciDAC format does");
    });
    const Field read = read_fields(fields, *file, header.body, header.fields, settings, "field");
    if (sources) copy(*sources, read_fields(*sources, *file, header.body, header.sources, settings, "source"));
    copy(fields, read);
  });
}

}  // namespace ql
