#include "cli/averages.hpp"

#include "cli/tables.hpp"

namespace ql::cli {

Json estimate_entries(const Estimate& found) {
  return {{"mean", found.mean}, {"error", found.error}, {"tau", found.tau}, {"tau_error", found.tau_error}};
}

Json averages_of(const History& history, int discarded) {
  Json averages = Json::object();
  if (discarded < history.size())
    for (const auto& [name, found] : summarise(history, discarded)) averages[name] = estimate_entries(found);
  return {{"updates", history.size()},
          {"discarded", std::min(discarded, history.size())},
          {"reweighted", !weights_of(history, discarded).empty()},
          {"averages", averages}};
}

void print_estimates(const Json& averages) {
  Json rows = Json::array();
  for (const auto& average : averages.items())
    rows.push_back({{"quantity", average.key()},
                    {"mean", average.value()["mean"]},
                    {"error", text_of(average.value()["error"], 2)},
                    {"tau", text_of(average.value()["tau"], 2)},
                    {"tau_error", text_of(average.value()["tau_error"], 2)}});
  print_table(rows, 7);
}

void print_averages(const Json& result) {
  print_pairs({{"updates", result["updates"]}, {"discarded", result["discarded"]}});
  if (result["averages"].empty()) return;
  fmt::print("\n");
  print_estimates(result["averages"]);
  if (result["reweighted"].get<bool>())
    fmt::print("\nThe observables are reweighted with the weights and signs of the log.\n");
}

}  // namespace ql::cli
