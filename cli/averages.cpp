#include "cli/averages.hpp"

#include <cmath>

#include "cli/tables.hpp"
#include "measure/statistics.hpp"

namespace ql::cli {

Json averages_of(const History& history, int discarded) {
  Json averages = Json::object();
  if (discarded < history.size())
    for (const auto& [name, found] : summarise(history, discarded))
      averages[name] = {
          {"mean", found.mean}, {"error", found.error}, {"tau", found.tau}, {"tau_error", found.tau_error}};
  return {{"updates", history.size()},
          {"discarded", std::min(discarded, history.size())},
          {"reweighted", !weights_of(history, discarded).empty()},
          {"averages", averages}};
}

void print_averages(const Json& result) {
  print_pairs({{"updates", result["updates"]}, {"discarded", result["discarded"]}});
  Json rows = Json::array();
  const auto rounded = [](const Json& number) {
    return std::isnan(number.get<double>()) ? "-" : fmt::format("{:.2g}", number.get<double>());
  };
  for (const auto& average : result["averages"].items())
    rows.push_back({{"quantity", average.key()},
                    {"mean", average.value()["mean"]},
                    {"error", rounded(average.value()["error"])},
                    {"tau", rounded(average.value()["tau"])},
                    {"tau_error", rounded(average.value()["tau_error"])}});
  if (rows.empty()) return;
  fmt::print("\n");
  print_table(rows, 7);
  if (result["reweighted"].get<bool>())
    fmt::print("\nThe observables are reweighted with the weights and signs of the log.\n");
}

}  // namespace ql::cli
