// A solver that is kept between solves, and what it logs.
#pragma once

#include <string>

#include "tests/support/host.hpp"

namespace ql::test {

class KeptSolver {
 public:
  /// It takes over the log of the host's lattice.
  KeptSolver(const Host& host, const std::string& options)
      : lattice_(host.lattice.get()), handle_(host.solver(options)) {
    const auto append = [](int, const char* message, void* log) {
      static_cast<std::string*>(log)->append(message).append("\n");
    };
    ok(ql_lattice_set_log(lattice_, append, &log_));
  }
  KeptSolver(const KeptSolver&) = delete;
  KeptSolver& operator=(const KeptSolver&) = delete;
  ~KeptSolver() { ql_lattice_set_log(lattice_, nullptr, nullptr); }

  ql_solver* get() const { return handle_.get(); }

  /// Starts a new log.
  Array solve(const Array& b, int count = 1) {
    log_.clear();
    Array x(b.size());
    ok(ql_solve(get(), nullptr, count, x.data(), b.data()));
    return x;
  }

  Array solve_shifts(const Array& b, const std::vector<double>& shifts) {
    log_.clear();
    Array x(b.size() * shifts.size());
    ok(ql_solve_shifts(get(), nullptr, static_cast<int>(shifts.size()), shifts.data(), nullptr, x.data(),
                       b.data()));
    return x;
  }

  double operator[](const char* key) const {
    double value = 0;
    ok(ql_solver_get(get(), key, &value));
    return value;
  }
  bool logged(const std::string& words) const { return log_.find(words) != std::string::npos; }

 private:
  ql_lattice* lattice_;
  Handle<ql_solver> handle_;
  std::string log_;
};

}  // namespace ql::test
