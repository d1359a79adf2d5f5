#include "hmc/run_files.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "gauge/load.hpp"
#include "gauge/save.hpp"
#include "io/formats.hpp"

namespace ql {
namespace {

namespace fs = std::filesystem;

bool holds_something(Communicator& comm, const std::string& path) {
  std::error_code absent;
  const bool found = comm.rank() == 0 && fs::file_size(path, absent) > 0 && !absent;
  return comm.on_any_rank(found);
}

/// links.ildg becomes links.100.ildg.
std::string numbered(fs::path path, int number) {
  return path.replace_extension(fmt::format("{}{}", number, path.extension().string()));
}

/// Whether two logs have updates in common, and agree on them as far as a spreadsheet keeps their digits.
bool is_same_chain(const History& a, const History& b) {
  const std::vector<double>& ours = a.column("plaquette");
  const std::vector<double>& theirs = b.column("plaquette");
  const auto [left, right] =
      std::ranges::mismatch(ours, theirs, [](double x, double y) { return std::abs(x - y) < 1e-9; });
  return a.names() == b.names() && left != ours.begin() && (left == ours.end() || right == theirs.end());
}

/// The number of the chain's configuration that has these measurements, to the accuracy of links stored in 32
/// bits.
std::optional<int> number_in_chain(const ChainOrigin& origin, const History& history, const Record& measured) {
  const auto is_near = [](double value, const auto& entry) { return std::abs(value - entry.second) < 1e-7; };
  for (int row = history.size() - 1; row >= 0; --row)
    if (std::ranges::all_of(measured, [&](const auto& entry) {
          const std::vector<double>& column = history.column(entry.first);
          return !column.empty() && is_near(column[row], entry);
        }))
      return origin.first + row + 1;
  return std::ranges::equal(origin.loops, measured, is_near) ? std::optional(origin.first) : std::nullopt;
}

/// Runs `work`, and returns false if it fails, as it does on a file of the wrong kind. Lack of memory and
/// internal errors are still thrown.
bool succeeds(FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const Error& error) {
    if (error.status() == Status::out_of_memory || error.status() == Status::internal_error) throw;
    return false;
  }
}

}  // namespace

std::optional<int> number_in_series(const std::string& path, const std::string& out) {
  const std::string name = fs::path(path).filename();
  const std::string prefix = fs::path(out).stem().string() + '.';
  if (out.empty() || !name.starts_with(prefix)) return std::nullopt;
  const std::size_t end = std::min(name.find('.', prefix.size()), name.size());
  if (name.substr(end) != fs::path(out).extension()) return std::nullopt;
  return io::sequence_value(name.substr(prefix.size(), end - prefix.size()));
}

RunFiles::RunFiles(Lattice& lattice, const RunFileSettings& settings, const RunIdentity& identity)
    : lattice_(lattice), settings_(settings), checkpoint_(settings.checkpoint, identity) {
  require_distinct(lattice.comm(), settings.inputs, named_outputs());
  for (const NamedPath& output : named_outputs()) {
    if (output.path.empty()) continue;
    require_writable(lattice.comm(), output.path, {Overwrite::on});
    locks_.emplace_back(lattice.comm(), output.path, lattice.log());
  }
  has_checkpoint_ = holds_something(lattice.comm(), settings.checkpoint);
}

std::vector<NamedPath> RunFiles::named_outputs() const {
  return {{"out", settings_.out}, {"log", settings_.log}, {"checkpoint", settings_.checkpoint}};
}

std::vector<int> RunFiles::numbers_at_risk(const ChainState& state) const {
  std::set<int> numbers;
  const auto consider = [&](const std::string& path) {
    const std::optional<int> number = number_in_series(path, settings_.out);
    if (number && is_saved(*number) && *number > state.origin.first && *number >= state.number() &&
        *number <= state.origin.first + updates_)
      numbers.insert(*number);
  };
  lattice_.comm().on_first_rank([&] {
    if (settings_.save_every == 0) return;
    std::error_code unreadable;
    for (const auto& entry : fs::directory_iterator(fs::path(settings_.out).parent_path() / ".", unreadable))
      consider(entry.path());
    consider(settings_.log);
    consider(settings_.checkpoint);
  });
  return lattice_.comm().gather(std::vector(numbers.begin(), numbers.end()), Communicator::Among::all)[0];
}

History RunFiles::check_log(const ChainState& state) const {
  Communicator& comm = lattice_.comm();
  if (settings_.write.overwrite == Overwrite::on || !holds_something(comm, settings_.log)) return state.history;
  History logged;
  const bool is_own = state.history.size() > 0 && succeeds([&] {
                        const std::unique_ptr<ParallelFile> file = comm.open(settings_.log, FileAccess::read);
                        comm.together([&] { logged = History::from_file(*file).value_or(History()); });
                      }) &&
                      is_same_chain(state.history, logged);
  if (!is_own)
    io::reject(
        "{}: already exists, and is the log of another run or no log at all: choose another name, or give "
        "--overwrite",
        settings_.log);
  if (logged.size() > updates_)
    io::reject(
        "{}: has {} updates, and this run would cut it to {}: name the checkpoint that belongs to it, or give "
        "--overwrite",
        settings_.log, logged.size(), updates_);
  return logged.size() > state.history.size() ? logged : state.history;
}

void RunFiles::check_links(const std::string& path, const ChainOrigin& origin, const History& known) {
  if ((has_checkpoint_ || settings_.continues_series) && settings_.write.overwrite != Overwrite::on &&
      holds_something(lattice_.comm(), path))
    succeeds([&] {
      require_writable(lattice_.comm(), path, {Overwrite::same_kind, FileKind::gauge});
      GaugeFile file(lattice_.comm(), path, {.dims = lattice_.geometry().global});
      GaugeField links(lattice_);
      load_links(links, file);
      const std::optional<int> number = number_in_chain(origin, known, loop_measurements(links.links()));
      // The file that a chain began from is not the chain's own. But if the run continues a series, a copy of
      // those links that ended the series is.
      if (!number || (*number == origin.first && origin.start == "file" && !settings_.continues_series)) return;
      // The last links must not replace the numbered file of another configuration either.
      const bool has_its_number =
          (fs::path(path).filename().string() + '.').find(fmt::format(".{}.", *number)) != std::string::npos;
      if (path != settings_.out || !has_its_number || *number == origin.first + updates_)
        own_links_.insert(path);
    });
  if (!own_links_.contains(path))
    require_writable(lattice_.comm(), path, {settings_.write.overwrite, FileKind::gauge});
}

void RunFiles::begin(Chain& chain, const ChainState& state, int updates) {
  if (updates > std::numeric_limits<int>::max() - state.origin.first)
    refuse("{} updates after configuration {} would pass the largest number", updates, state.origin.first);
  updates_ = updates;
  std::vector<NamedPath> outputs = named_outputs();
  std::vector<std::string> links;
  if (!settings_.out.empty()) links.push_back(settings_.out);
  for (const int number : numbers_at_risk(state))
    outputs.push_back({"save_every", links.emplace_back(numbered(settings_.out, number))});
  require_distinct(lattice_.comm(), settings_.inputs, outputs);
  const History known = check_log(state);
  for (const std::string& path : links) check_links(path, state.origin, known);

  if (!settings_.checkpoint.empty() && !has_checkpoint_) checkpoint_.write(state);
  // The log may be ahead of the checkpoint, or behind it.
  if (!settings_.log.empty())
    write_atomically(lattice_.comm(), settings_.log, {Overwrite::on}, state.history.csv());
  if (const std::string path = numbered(settings_.out, state.number());
      state.history.size() > 0 && is_saved(state.number()) && !own_links_.contains(path))
    save(chain, state, path);
}

void RunFiles::record(Chain& chain, const ChainState& state) {
  const int rows = state.history.size();
  if (!settings_.checkpoint.empty() &&
      (rows == 1 || rows % settings_.checkpoint_every == 0 || rows == updates_ || is_saved(state.number())))
    checkpoint_.write(state, rows == updates_ ? RunStage::finished : RunStage::under_way);
  if (!settings_.log.empty())
    lattice_.comm().on_first_rank([&] {
      std::ofstream log(settings_.log, std::ios::app);
      log << (rows == 1 ? state.history.csv() : state.history.csv_line(rows - 1)) << std::flush;
      if (!log) io::reject("{}: cannot be written", settings_.log);
    });
  if (is_saved(state.number())) save(chain, state, numbered(settings_.out, state.number()));
}

void RunFiles::finish(Chain& chain, const ChainState& state) {
  if (!settings_.out.empty()) save(chain, state, settings_.out);
}

void RunFiles::save(Chain& chain, const ChainState& state, const std::string& path) const {
  WriteSettings write = settings_.write;
  if (own_links_.contains(path)) write.overwrite = Overwrite::on;
  inherit(write, {.label = {}, .lfn = {}, .sequence = state.number()});
  save_links(chain.physical(state), path, write);
}

}  // namespace ql
