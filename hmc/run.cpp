#include "hmc/run.hpp"

#include <filesystem>
#include <fstream>

#include "gauge/save.hpp"
#include "io/formats.hpp"

namespace ql {
namespace {

bool holds_something(Communicator& comm, const std::string& path) {
  std::error_code absent;
  const bool found = comm.rank() == 0 && std::filesystem::file_size(path, absent) > 0 && !absent;
  return comm.maximum_of(found ? 1 : 0) > 0;
}

/// Of a run that has no history yet, the log is empty.
void append_to_log(Communicator& comm, const std::string& path, const History& history) {
  comm.together([&] {
    if (comm.rank() != 0) return;
    std::ofstream log(path, std::ios::app);
    log << (history.size() == 1 ? history.csv() : history.csv_line(history.size() - 1)) << std::flush;
    if (!log) io::reject("{}: cannot be written", path);
  });
}

/// links.ildg becomes links.100.ildg.
std::string numbered(std::filesystem::path path, int update) {
  return path.replace_extension(fmt::format("{}{}", update, path.extension().string()));
}

void save_state(Chain& chain, const ChainState& state, const std::string& path, WriteSettings settings) {
  inherit(settings, {.label = {}, .lfn = {}, .sequence = state.history.size()});
  save_links(chain.physical(state), path, settings);
}

ChainState first_state(Chain& chain, Lattice& lattice, const RunSettings& settings,
                       FunctionRef<RunStart()> start) {
  if (holds_something(lattice.comm(), settings.checkpoint)) {
    ChainState state = read_checkpoint(settings.checkpoint, settings.identity, lattice);
    if (state.history.size() > settings.updates)
      refuse("{} is already after update {}, and updates={} counts from the start of the run",
             settings.checkpoint, state.history.size(), settings.updates);
    return state;
  }
  if (holds_something(lattice.comm(), settings.log))
    refuse("{} holds the log of another run, and there is no checkpoint to go on from", settings.log);
  RunStart first = start();
  ChainState state = chain.start(std::move(first.links), first.seed);
  if (!settings.checkpoint.empty()) write_checkpoint(settings.checkpoint, settings.identity, state);
  return state;
}

}  // namespace

History run_chain(Lattice& lattice, const RunSettings& settings, FunctionRef<RunStart()> start) {
  Communicator& comm = lattice.comm();
  for (const std::string& path : {settings.checkpoint, settings.log, settings.out})
    if (!path.empty()) require_writable(comm, path);
  Chain chain(lattice, settings.chain);
  ChainState state = first_state(chain, lattice, settings, start);
  // The log may have run ahead of the checkpoint.
  if (!settings.log.empty()) write_atomically(comm, settings.log, state.history.csv());

  for (int update = state.history.size() + 1; update <= settings.updates; ++update) {
    io::naming(fmt::format("update {}", update), [&] { chain.advance(state); });
    lattice.log()(LogLevel::progress, "update {} of {}: plaquette {:.6f}", update, settings.updates,
                  state.history.column("plaquette").back());
    if (!settings.log.empty()) append_to_log(comm, settings.log, state.history);
    if (settings.save_every > 0 && update % settings.save_every == 0)
      save_state(chain, state, numbered(settings.out, update), settings.write);
    // This comes last, since what is before it is not done again.
    if (!settings.checkpoint.empty() && (update % settings.checkpoint_every == 0 || update == settings.updates))
      write_checkpoint(settings.checkpoint, settings.identity, state);
  }
  if (!settings.out.empty()) save_state(chain, state, settings.out, settings.write);
  return std::move(state.history);
}

}  // namespace ql
