// quarkline bench: the speed of the kernels.
#include "cli/tables.hpp"
#include "perf/suites.hpp"

namespace ql::cli {
namespace {

using enum OptionType;

constexpr OptionSpec bench_specs[] = {
    {"suite", choice, "kernel", "One kernel; tiny lattices, one core to a rank; or strong and weak scaling.",
     "kernel|latency|scaling"},
    {"kernel", choice, "hop", "The part of the operator.", "hop|schur|full"},
    {"action", choice, "wilson", "The fermion action.", "wilson|clover"},
    {"lattice", four_integers, "16x16x16x32", "The extents; for weak scaling, those on each rank.", "", 2,
     max_extent},
    {"precision", integer, "64", "Bits in which fields are stored.", "64|32"},
    {"count", integer, "1", "Sources in one application.", "", 1, max_sources},
    {"compression", choice, "auto", "12-real links, or 18-real ones.", "auto|off"},
    {"seconds", real, "0.5", "Time to spend on each figure.", "", 0, 3600},
};
constexpr OptionTable bench_flags{"benchmark", bench_specs};

Json run(const Invocation& invocation) {
  const Options given = invocation.options(bench_flags);
  const std::map<std::string, Kernel> kernels{
      {"hop", Kernel::hop}, {"schur", Kernel::schur}, {"full", Kernel::full}};
  const std::map<std::string, decltype(&bench_kernel)> suites{
      {"kernel", bench_kernel}, {"latency", bench_latency}, {"scaling", bench_scaling}};
  const BenchSetup setup{.comm = invocation.comm,
                         .lattice = invocation.lattice_settings(),
                         .dims = given.four_integers("lattice"),
                         .workload = {.kernel = kernels.at(given.text("kernel")),
                                      .precision = precision_of(given.integer("precision")),
                                      .sources = static_cast<int>(given.integer("count")),
                                      .csw = given.is("action", "clover") ? 1.0 : 0.0,
                                      .compression = compression_of(given)},
                         .budget = given.real("seconds")};
  Json results = Json::array();
  for (const BenchRow& row : suites.at(given.text("suite"))(setup)) {
    Json& result = results.emplace_back(Json::object());
    for (const Figure& figure : row)
      std::visit([&](const auto& value) { result[figure.name] = value; }, figure.value);
  }
  return {{"suite", given.text("suite")}, {"results", results}};
}

void print(const Json& bench) { print_table(bench["results"], 4); }

}  // namespace

Command bench_command() {
  return {"bench", "Time the kernels", {{&bench_flags}, {&options::lattice}}, false, run, print};
}

}  // namespace ql::cli
