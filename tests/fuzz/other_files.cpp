// The readers of multigrid set-ups, checkpoints, tuning files, logs and configuration files.
#include "cli/config_file.hpp"
#include "hmc/checkpoint.hpp"
#include "measure/statistics.hpp"
#include "solvers/multigrid/setup_file.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/temporary_file.hpp"

namespace ql::test {
namespace {

constexpr FieldShape vector_shape{Precision::f32, Sites::odd};

Lattice& small_lattice() {
  static Lattice lattice({2, 2, 2, 2}, [] {
    LatticeSettings settings;
    settings.placement.threads = 1;
    return settings;
  }());
  return lattice;
}

std::vector<std::string> other_seeds() {
  Lattice& lattice = small_lattice();
  const std::string log = "update,plaquette,delta_h\r\n1,0.5,0.1\r\n2,0.6,-1e-2\r\n3,0.4,0\r\n";
  std::vector<std::string> seeds{
      log, tuning_text(lattice.tuning_subject(), lattice.tuning()),
      "# A comment\nbeta = 6 gauge-action=Iwasaki\ntwist = 0, 1/2,0,1d0 label='a # b'\n"};
  const TemporaryFile file("");
  VectorSet vectors(lattice, vector_shape);
  vectors.resize(1);
  write_setup(file.path(), Overwrite::on, {"odd", 1}, vectors);
  seeds.push_back(contents_of(file.path()));

  ChainState state{GaugeField(lattice), 1, History::from_csv(log)};
  state.links.set_unit();
  CheckpointWriter(file.path(), {"beta=6"}).write(state);
  seeds.push_back(contents_of(file.path()));
  return seeds;
}

void read_log(std::string_view text) {
  if (!History::begins(text)) refuse("this is not a log");
  const History history = History::from_csv(text);
  if (history.size() == 0) refuse("the log is empty");
  summarise(history, 0);
}

void read_flags(const char* path) {
  cli::Invocation invocation;
  invocation.comm = serial_communicator();
  const cli::Command command{
      "generate", "",      {{&options::heat_bath}, {&options::dirac()}, {&options::gauge_output}},
      {},         nullptr, nullptr};
  cli::read_config(invocation, command, path);
}

bool read_other_file(std::string_view input) {
  const char* const path = file_holding(input);
  Lattice& lattice = small_lattice();
  return load_tuning(lattice.comm(), path, lattice.tuning_subject(), {}).warning.empty() ||
         is_taken([&] { read_setup(path, {"odd", 1}, lattice, vector_shape); }) ||
         is_taken([&] { read_checkpoint(path, {"beta=6"}, lattice); }) || is_taken([&] { read_log(input); }) ||
         is_taken([&] { read_flags(path); });
}

}  // namespace

const FuzzTarget other_files{"other_files", other_seeds, read_other_file};

}  // namespace ql::test
