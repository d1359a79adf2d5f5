#include "hmc/checkpoint.hpp"

#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/own_format.hpp"
#include "lattice/host_spinors.hpp"

namespace ql {
namespace {

constexpr OptionSpec checkpoint_specs[] = {
    {"lattice", OptionType::four_integers, "", ""},
    {"colours", OptionType::integer, "", ""},
    {"text", OptionType::integer, "", "", "", 0, 0x1p52},
    {"crc", OptionType::integer, "", ""},
};
constexpr io::OwnFormat checkpoint_format{"quarkline-checkpoint", 1, "checkpoint", checkpoint_specs};

io::Body links_body(const Lattice& lattice) {
  return io::own_body(lattice.geometry().global, axes * abi::matrix_size, sizeof(double), Sites::all);
}

std::int64_t crc_of(std::string_view text) {
  return static_cast<std::int64_t>(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()));
}

void require_identity(const std::vector<std::string_view>& stored, const RunIdentity& needed) {
  const auto only_in = [](const auto& words, const auto& others) {
    std::string extra;
    for (const std::string_view word : words)
      if (!word.empty() && std::ranges::count(others, word) == 0) extra += fmt::format(" {}", printable(word));
    return extra.empty() ? std::string(" the default") : extra;
  };
  if (const std::string had = only_in(stored, needed), has = only_in(needed, stored); had != has)
    fail(Status::mismatch, "the checkpoint is of a run with{} where this one has{}", had, has);
}

}  // namespace

void write_checkpoint(const std::string& path, const RunIdentity& identity, const ChainState& state) {
  Lattice& lattice = state.links.lattice();
  // Ranks time their updates for themselves.
  std::string text = fmt::format("{}\n{}\n{}", state.seed, fmt::join(identity, " "), state.history.csv());
  lattice.comm().broadcast(text, 0);
  io::LatticeWriter writer(lattice.comm(), lattice.geometry(), path);
  writer.append(checkpoint_format.header(fmt::format("lattice={}\ncolours={}\ntext={}\ncrc={}\n",
                                                     extents_text(lattice.geometry().global), abi::colours,
                                                     text.size(), crc_of(text))));
  std::vector<Complex> array;
  lattice.comm().together([&] { array.resize(plain_size(state.links.links())); });
  export_plain(state.links.links(), array.data());
  io::append_checked(writer, links_body(lattice), array);
  writer.append(text);
  writer.commit();
}

ChainState read_checkpoint(const std::string& path, const RunIdentity& identity, Lattice& lattice) {
  Communicator& comm = lattice.comm();
  const io::Body body = links_body(lattice);
  return io::naming(path, [&] {
    const std::unique_ptr<ParallelFile> file = comm.open(path, FileAccess::read);
    ChainState state{GaugeField(lattice), 0, {}};
    comm.together([&] {
      const Options header = checkpoint_format.read_header(*file);
      checkpoint_format.require("the lattice", extents_text(header.four_integers("lattice")),
                                extents_text(body.dims));
      checkpoint_format.require("the group", fmt::format("SU({})", header.integer("colours")),
                                fmt::format("SU({})", abi::colours));
      const std::int64_t start = io::own_header_bytes + io::checked_bytes(body);
      io::require_size(*file, start + header.integer("text"));
      const std::string text = io::read_bytes(*file, start, header.integer("text"));
      const std::vector<std::string_view> lines = split(text, "\n");
      if (crc_of(text) != header.integer("crc") || lines.size() < 3)
        io::reject("checksum mismatch in the history");
      require_identity(split(lines[1], " "), identity);
      state.seed = parse_integer(lines[0]).value_or(0);
      state.history =
          History::from_csv(std::string_view(text).substr(text.find('\n', lines[0].size() + 1) + 1));
    });
    Field links(lattice, matrix_shape(axes));
    import_plain(
        links,
        io::read_checked(comm, *file, io::own_header_bytes, body, lattice.geometry(), "the links").data());
    state.links.adopt(std::move(links));
    return state;
  });
}

}  // namespace ql
