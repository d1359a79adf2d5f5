#include "hmc/checkpoint.hpp"

#include <fmt/ranges.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "base/text.hpp"
#include "io/formats.hpp"
#include "io/own_format.hpp"
#include "lattice/layout/application_spinors.hpp"

namespace ql {
namespace {

constexpr OptionSpec checkpoint_specs[] = {
    {"lattice", OptionType::four_integers, "", ""},
    {"colours", OptionType::integer, "", ""},
    {"text", OptionType::integer, "", "", "", 0, 0x1p52},
    {"crc", OptionType::integer, "", ""},
};
constexpr io::OwnFormat checkpoint_format{"quarkline-checkpoint", 2, "checkpoint", checkpoint_specs};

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

constexpr OptionSpec origin_specs[] = {
    {"start", OptionType::text, "", ""},
    {"first", OptionType::integer, "", "", "", 0, std::numeric_limits<int>::max()},
    {"thermalise", OptionType::integer, "", "", "", 0, std::numeric_limits<int>::max()},
    {"loops", OptionType::reals, "", ""},
};

/// One record of the file, which consists of a header, the links, and then a text.
struct CheckpointRecord {
  std::int64_t offset, end;
  int version;
  std::string text;
};

CheckpointRecord record_at(ParallelFile& file, std::int64_t offset, const io::Body& body) {
  const auto [version, header] = checkpoint_format.read_header(file, offset);
  checkpoint_format.require("the lattice", extents_text(header.four_integers("lattice")),
                            extents_text(body.dims));
  checkpoint_format.require("the group", fmt::format("SU({})", header.integer("colours")),
                            fmt::format("SU({})", abi::colours));
  const std::int64_t start = offset + io::own_header_bytes + io::checked_bytes(body);
  const std::int64_t end = start + header.integer("text");
  if (version == 1 || end > file.size()) io::require_size(file, end);
  CheckpointRecord record{offset, end, version, io::read_bytes(file, start, end - start)};
  if (crc_of(record.text) != header.integer("crc")) io::reject("checksum mismatch in the history");
  return record;
}

/// The first record must be whole. An incomplete later one was being appended when the job was killed, and is
/// ignored.
std::vector<CheckpointRecord> records_of(ParallelFile& file, const io::Body& body) {
  std::vector records{record_at(file, 0, body)};
  try {
    while (records.back().end < file.size()) records.push_back(record_at(file, records.back().end, body));
  } catch (const Error&) {
    return records;
  }
  return records;
}

std::string_view take_line(std::string_view& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) io::reject("the text after the links is cut short");
  return std::exchange(text, text.substr(end + 1)).substr(0, end);
}

void read_texts(ChainState& state, const std::vector<CheckpointRecord>& records, const RunIdentity& identity) {
  std::string joined;
  for (const CheckpointRecord& record : records) joined += record.text;
  std::string_view text = joined;
  state.seed = parse_integer(take_line(text)).value_or(0);
  require_identity(split(take_line(text), " "), identity);
  if (records.front().version > 1) {
    const Options origin({"checkpoint", origin_specs}, take_line(text));
    state.origin = {origin.text("start"), static_cast<int>(origin.integer("first")),
                    static_cast<int>(origin.integer("thermalise")),
                    origin.has("loops") ? origin.list("loops") : std::vector<double>()};
  }
  state.history = History::from_csv(text);
}

}  // namespace

void CheckpointWriter::write(const ChainState& state, RunStage stage) {
  Lattice& lattice = state.links.lattice();
  const io::Body body = links_body(lattice);
  const bool appends = stage == RunStage::under_way && rows_written_ > 0 && room_ >= body.bytes();
  std::string text;
  if (appends) {
    for (int row = rows_written_; row < state.history.size(); ++row) text += state.history.csv_line(row);
  } else {
    const ChainOrigin& origin = state.origin;
    text =
        fmt::format("{}\n{}\nstart={} first={} thermalise={}{}{}\n{}", state.seed, fmt::join(identity_, " "),
                    origin.start, origin.first, origin.thermalise.value_or(0),
                    origin.loops.empty() ? "" : " loops=", fmt::join(origin.loops, ","), state.history.csv());
  }
  // Each rank has its own timings in the history, so all take the text of rank 0.
  lattice.comm().broadcast(text, 0);
  // With this room, rewriting the history adds at most a quarter to the cost of writing the links, and appended
  // links take at most four times the space of the history.
  const std::int64_t room = appends ? room_ - body.bytes() : 4 * std::ssize(text);
  // If this write fails, nothing may be appended after its incomplete record.
  room_ = 0;

  io::LatticeWriter writer =
      appends ? io::LatticeWriter(lattice.comm(), lattice.geometry(), path_)
              : io::LatticeWriter(lattice.comm(), lattice.geometry(), path_, {Overwrite::on});
  writer.append(
      checkpoint_format.header(fmt::format("lattice={}\ncolours={}\ntext={}\ncrc={}\n", extents_text(body.dims),
                                           abi::colours, text.size(), crc_of(text))));
  std::vector<Complex> array;
  lattice.comm().together([&] { array.resize(plain_size(state.links.links())); });
  export_plain(state.links.links(), array.data());
  io::append_checked(writer, body, array);
  writer.append(text);
  writer.commit();
  rows_written_ = state.history.size();
  room_ = room;
}

ChainState read_checkpoint(const std::string& path, const RunIdentity& identity, Lattice& lattice) {
  Communicator& comm = lattice.comm();
  const io::Body body = links_body(lattice);
  return io::naming(path, [&] {
    const std::unique_ptr<ParallelFile> file = comm.open(path, FileAccess::read);
    std::vector<CheckpointRecord> records;
    comm.together([&] { records = records_of(*file, body); });
    const auto last_links = [&] {
      return io::read_checked(comm, *file, records.back().offset + io::own_header_bytes, body,
                              lattice.geometry(), "the links");
    };
    std::vector<Complex> array;
    try {
      array = last_links();
    } catch (const Error& error) {
      // A crash can leave an appended record's text on the disk without all of its links.
      if (records.size() == 1 || error.status() != Status::bad_file) throw;
      records.pop_back();
      array = last_links();
    }
    ChainState state{GaugeField(lattice), 0, {}};
    comm.together([&] { read_texts(state, records, identity); });
    MatrixField links(lattice, matrix_shape(axes));
    import_plain(links, array.data());
    state.links.adopt(std::move(links));
    return state;
  });
}

Coord checkpoint_dims(const std::string& path) {
  return io::naming(path, [&] {
    return checkpoint_format.read_header(*open_alone(path, FileAccess::read)).words.four_integers("lattice");
  });
}

}  // namespace ql
