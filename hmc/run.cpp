#include "hmc/run.hpp"

#include "io/formats.hpp"

namespace ql {
namespace {

/// A checkpoint of version 1 stores no origin, and neither do those that continue it. Its seed shows whether
/// the chain began from a file. Unless the user gives thermalise, no further trajectory is accepted by force.
void complete_origin(ChainState& state, const RunSettings& settings) {
  if (!state.origin.loops.empty()) return;
  state.origin.start = state.seed != settings.seed ? "file" : "";
  if (settings.thermalise_given) state.origin.thermalise = settings.chain.thermalise;
  if (!state.origin.thermalise) state.origin.thermalise = forced_updates(state.history);
}

ChainState resumed(Lattice& lattice, const RunSettings& settings, FunctionRef<RunStart()> start) {
  const std::string& path = settings.files.checkpoint;
  ChainState state = read_checkpoint(path, settings.identity, lattice);
  complete_origin(state, settings);
  if (settings.thermalise_given && state.origin.thermalise != settings.chain.thermalise)
    fail(Status::mismatch, "{}: the checkpoint is of a run with thermalise={} where this one has thermalise={}",
         path, state.origin.thermalise.value_or(0), settings.chain.thermalise);
  if (settings.start_given) {
    // The seed of a chain that begins from a file depends on that file's checksum.
    const RunStart named = start();
    if (named.seed != state.seed || (!state.origin.start.empty() && named.origin.start != state.origin.start))
      fail(Status::mismatch,
           "{}: the checkpoint is of a run that began with other links; drop gauge and start to go on with "
           "that run, "
           "or name another checkpoint",
           path);
  }
  if (state.history.size() > settings.updates)
    refuse("{} is already after update {}, and updates={} counts from the start of the run", path,
           state.history.size(), settings.updates);
  return state;
}

ChainState begun(Chain& chain, RunStart first) {
  return chain.start(std::move(first.links), first.seed, std::move(first.origin));
}

}  // namespace

ChainState run_chain(Lattice& lattice, const RunSettings& settings, FunctionRef<RunStart()> start) {
  Chain chain(lattice, settings.chain);
  RunFiles files(lattice, settings.files, settings.identity);
  ChainState state = files.has_checkpoint() ? resumed(lattice, settings, start) : begun(chain, start());
  files.begin(chain, state, settings.updates);

  while (state.history.size() < settings.updates) {
    io::naming(fmt::format("update {}", state.number() + 1), [&] { chain.advance(state); });
    lattice.log()(LogLevel::progress, "update {} of {}: plaquette {:.6f}", state.history.size(),
                  settings.updates, state.history.column("plaquette").back());
    files.record(chain, state);
    require_movement(state, RunStage::under_way);
  }
  require_movement(state, RunStage::finished);
  files.finish(chain, state);
  return state;
}

}  // namespace ql
