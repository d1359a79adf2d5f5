#include "hosts/common/library.hpp"

#include <fmt/ranges.h>

#include <cstdio>
#include <cstdlib>

#include "hosts/common/ranks.hpp"
#include "hosts/common/time_shares.hpp"

namespace ql::hosts {

void stop(std::string_view message) {
  std::fflush(stdout);
  fmt::print(stderr, "quarkline: {}\n", message);
  end_all_ranks();
}

void check(int status) {
  if (status != QL_OK) stop(ql_last_error());
}

void Equations::set(const char* key, double value) {
  const auto [entry, is_first] = parameters_.try_emplace(key, value);
  if (!is_first && entry->second == value) return;
  entry->second = value;
  check(ql_operator_set(op(), key, value));
}

ql_solver* Equations::solver(const std::string& options) {
  const char* const more = std::getenv("QUARKLINE_SOLVER");
  check(ql_solver_configure(solver_.get(), fmt::format("{} {}", options, more != nullptr ? more : "").c_str()));
  return solver_.get();
}

bool Equations::is_new(int part) { return seen_.emplace(fmt::format("{} {}", part, parameters_)).second; }

Outcome::Outcome(int status, ql_solver* solver) : converged(status == QL_OK) {
  if (status != QL_NOT_CONVERGED) check(status);
  double count = 0;
  check(ql_solver_get(solver, "iterations", &count));
  check(ql_solver_get(solver, "residual", &residual));
  iterations = static_cast<int>(count);
}

void require_same_operator(ql_operator* op, int part, const ql_layout* layout, const void* result,
                           const void* in, std::string_view theirs) {
  const TimeShare share("checks");
  if (ql_operator_check(op, part, layout, result, in, nullptr) != QL_OK)
    stop(fmt::format(
        "our operator is not the application's {}, so this run must be linked without the adapter. {}", theirs,
        ql_last_error()));
}

}  // namespace ql::hosts
