// quarkline bench and quarkline tune: the speed of the kernels.
#include "base/text.hpp"
#include "cli/tables.hpp"
#include "io/draft_file.hpp"
#include "perf/tuner.hpp"

namespace ql::cli {
namespace {

using enum OptionType;

constexpr OptionSpec seconds_spec{"seconds", real, "0.5", "Time to spend on each figure.", "", 0, 3600};

const OptionSpec bench_specs[] = {
    {"suite", choice, "kernel",
     "One kernel; every back end, kernel, action, precision, link format and thread count that is not given; "
     "an application's costs; every other feature; strong and weak scaling; the matrix products of multigrid; "
     "or the tables of a paper.",
     "kernel|survey|host|features|scaling|coarse|latency|xeon-phi|threading|multi-source|usqcd"},
    {"kernel", choice, "hop", "The part of the operator, or a solver. With brillouin the default is full.",
     "hop|schur|full|cg|bicgstab|multishift"},
    {"action", choice, "wilson", "The fermion action. staggered is improved, with fat links of 18 reals.",
     action_names()},
    {"ls", integer, "16", "The extent in s, of mobius.", "", 2, max_ls},
    {"lattice", four_integers, "16x16x16x32", "The extents; for weak scaling, those on each rank.", "", 2,
     max_extent},
    {"precision", integer, "64", "Bits in which fields are stored.", "64|32|16"},
    {"count", integer, "1", "Sources in one application.", "", 1, max_sources},
    {"compression", choice, "auto", "Two rows of each unitary link, or all three.", "auto|off"},
    {"gauge", path, "", "For the host suite, links at beta = 6.0 to repeat over the lattice."},
    {"feature", text, "", "For the features suite, a part of the names of the features to time."},
    seconds_spec,
};
const OptionTable bench_flags{"benchmark", bench_specs};

constexpr OptionSpec tune_specs[] = {
    {"lattice", four_integers, "", "The extents of the whole lattice.", "", 2, max_extent},
    {"out", path, "quarkline.tuning", "The file to write, for the lattice option tuning."},
    {"action", choice, "clover", "The fermion action.", "wilson|clover"},
    seconds_spec,
};
constexpr OptionTable tune_flags{"tuner", tune_specs};

BenchSetup common_setup(const Invocation& invocation, const Options& given) {
  BenchSetup setup;
  setup.comm = invocation.comm;
  setup.lattice = invocation.lattice_settings();
  setup.dims = given.four_integers("lattice");
  setup.workload.action = &action_of(given);
  setup.budget = given.real("seconds");
  return setup;
}

std::string kernel_name(const Invocation& invocation) {
  const Options given = invocation.options(bench_flags);
  return !action_of(given).has.even_odd && !invocation.gives(bench_flags, "kernel") ? "full"
                                                                                    : given.text("kernel");
}

BenchSetup bench_setup(const Invocation& invocation) {
  const std::map<std::string, std::pair<Kernel, Solve>> kernels{
      {"hop", {Kernel::hop, Solve::none}},
      {"schur", {Kernel::schur, Solve::none}},
      {"full", {Kernel::full, Solve::none}},
      {"cg", {Kernel::schur, Solve::cg}},
      {"bicgstab", {Kernel::schur, Solve::bicgstab}},
      {"multishift", {Kernel::schur, Solve::multishift}}};
  const Options given = invocation.options(bench_flags);
  BenchSetup setup = common_setup(invocation, given);
  setup.dims_given = invocation.gives(bench_flags, "lattice");
  std::tie(setup.workload.kernel, setup.workload.solve) = kernels.at(kernel_name(invocation));
  if (!setup.workload.action->has.even_odd && setup.workload.solve != Solve::none)
    setup.workload.kernel = Kernel::full;
  setup.workload.ls = static_cast<int>(given.integer("ls"));
  setup.workload.precision = precision_of(given.integer("precision"));
  setup.workload.sources = static_cast<int>(given.integer("count"));
  setup.workload.compression = compression_of(given);
  if (given.has("gauge")) setup.gauge_file = given.text("gauge");
  if (given.has("feature")) setup.features = given.text("feature");
  return setup;
}

void append(Json& results, const std::vector<BenchRow>& rows, const Json& labels = Json::object()) {
  for (const BenchRow& row : rows) {
    Json& result = results.emplace_back(labels);
    for (const Figure& figure : row)
      std::visit([&](const auto& value) { result[figure.name] = value; }, figure.value);
  }
}

/// Gives all rows the same columns. A row lacks those of the energy if the counters did not advance while it
/// was timed.
Json with_common_columns(const Json& results) {
  Json blank = Json::object();
  for (const Json& row : results)
    for (const auto& member : row.items()) blank[member.key()] = nullptr;
  Json rows = Json::array();
  for (const Json& row : results) rows.emplace_back(blank).update(row);
  return rows;
}

/// Returns one invocation for every combination of the flags that the user has not given.
std::vector<Invocation> survey(const Invocation& invocation) {
  std::vector<Invocation> all{invocation};
  const auto vary = [&](const OptionTable& table, const std::string& key, const auto& values) {
    if (invocation.gives(table, key)) return;
    for (const Invocation& one : std::exchange(all, {}))
      for (const auto& value : values) all.emplace_back(one).flags[&table][key] = fmt::format("{}", value);
  };
  vary(options::lattice, "backend", usable_backends());
  for (const std::string key : {"kernel", "action", "precision", "compression"})
    vary(bench_flags, key, choices_of(bench_flags, key));
  Communicator& comm = *invocation.comm;
  const auto most =
      static_cast<int>(comm.maximum_of(place_rank(comm, invocation.lattice_settings().placement).threads));
  std::vector<int> threads;
  for (int count = 1; count < 2 * most; count *= 2) threads.push_back(std::min(count, most));
  vary(options::lattice, "threads", threads);
  if (!invocation.gives(bench_flags, "lattice")) vary(bench_flags, "lattice", std::array{"8x8x8x8"});
  // The slow back ends would take hours with a larger Ls.
  vary(bench_flags, "ls", std::array{4});
  const auto does_not_exist = [&](const Invocation& one) {
    const Options given = one.options(bench_flags);
    const Capabilities& has = action_of(given).has;
    return (has.walls && given.is("kernel", "bicgstab")) ||
           (!has.even_odd && (given.is("kernel", "hop") || given.is("kernel", "schur"))) ||
           (!has.half_precision && given.integer("precision") == 16) ||
           (!has.compression && given.is("compression", "off") &&
            !invocation.gives(bench_flags, "compression"));
  };
  // If no combination is valid, they are kept, so that the benchmark fails with the reason.
  if (!std::ranges::all_of(all, does_not_exist)) std::erase_if(all, does_not_exist);
  return all;
}

Json run_bench(const Invocation& invocation) {
  const std::map<std::string, decltype(&bench_kernel)> suites{
      {"host", bench_host},         {"scaling", bench_scaling},     {"latency", bench_latency},
      {"xeon-phi", bench_xeon_phi}, {"threading", bench_threading}, {"multi-source", bench_multi_source},
      {"usqcd", bench_usqcd},       {"coarse", bench_coarse},       {"features", bench_features}};
  const std::string suite = invocation.options(bench_flags).text("suite");
  Json results = Json::array();
  if (suites.contains(suite)) {
    append(results, suites.at(suite)(bench_setup(invocation)));
  } else {
    const std::vector<Invocation> all = suite == "survey" ? survey(invocation) : std::vector{invocation};
    for (const Invocation& one : all) {
      invocation.log(LogLevel::progress, "benchmark {} of {}", results.size() + 1, all.size());
      const BenchSetup setup = bench_setup(one);
      append(results, bench_kernel(setup),
             {{"kernel", kernel_name(one)},
              {"action", setup.workload.action->name},
              {"link_reals", 2 * abi::colours * setup.workload.link_rows()}});
    }
  }
  return {{"suite", suite}, {"results", with_common_columns(results)}};
}

void print_bench(const Json& bench) { print_table(bench["results"], 4); }

Json run_tune(const Invocation& invocation) {
  const Options given = invocation.options(tune_flags);
  BenchSetup setup = common_setup(invocation, given);
  setup.lattice.tuning_file.clear();
  const std::string& path = given.text("out");
  Communicator& comm = *invocation.comm;
  // The tuner reads no tuning file, so the one that the environment names may be its output.
  require_writable(comm, path, {invocation.overwrite()});
  const Tuned tuned = tune(setup);
  write_atomically(comm, path, {invocation.overwrite()}, tuning_text(tuned.subject, tuned.tuning));
  Json result{{"file", path}};
  for (const auto& knob : tile_knobs) result[std::string(knob.key)] = (tuned.tuning.*knob.member).value_or(1);
  append(result["results"] = Json::array(), tuned.rows);
  return result;
}

void print_tune(const Json& tuned) {
  Json head = tuned;
  head.erase("results");
  print_pairs(head);
  fmt::print("\n");
  print_table(tuned["results"], 4);
}

}  // namespace

Command bench_command() {
  return {"bench", "Time the kernels", {{&bench_flags}, {&options::lattice}}, {}, run_bench, print_bench, true};
}

Command tune_command() {
  return {"tune",
          "Search for the fastest tiles and cache hints, and save them",
          {{&tune_flags}, {&overwrite_flags}, {&options::lattice, {"tuning"}}},
          {},
          run_tune,
          print_tune};
}

}  // namespace ql::cli
