// One good call of every function of the C API, as data, so that a test can spoil each argument in turn.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tests/support/host.hpp"
#include "tests/support/temporary_file.hpp"

namespace ql::test {

struct Argument {
  enum class Kind {
    handle,
    new_handle,
    options,
    text,
    integer,
    real,
    reals_in,
    other_in,
    array_out,
    other_out
  };

  Kind kind;
  const void* pointer = nullptr;
  double number = 0;
  bool may_be_null = false;
};

struct Call {
  std::string name;
  std::vector<Argument> arguments;
  std::function<int(const std::vector<Argument>&)> run;
  /// Calls that must have been made before.
  std::function<void()> prepare = [] {};

  int operator()() const { return run(arguments); }
};

/// What the handles of a Caller are made with.
struct CallerOptions {
  std::string lattice = "threads=1";
  std::string dirac = "action=clover kappa=0.1 csw=1";
  std::string solver = "tolerance=1e-4";
  /// Complex numbers in a site's spinor.
  int site_size = 12;
};

/// A handle of each kind on a small lattice, with arrays and files to go with them.
class Caller {
 public:
  explicit Caller(const CallerOptions& options = {});
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  /// In the header's order. They point into this object.
  std::vector<Call> calls();

  /// The output array, the links and the fields as they now are, then the operator on the input.
  Array state() const;

  static constexpr Coord dims{2, 2, 2, 4};

 private:
  CallerOptions options_;
  Host host_;
  Handle<ql_layout> layout_;
  Handle<ql_solver> solver_;
  Handle<ql_field> x_, b_, propagator_;
  /// Each is long enough for links, and for two spinors.
  Array in_, out_;
  Array links_, product_, gammas_;
  Array tensor_ = Array(54 * volume(dims), {0, 1});
  Array columns_ = formula_spinor(3, dims, 12);
  std::vector<int> table_;
  std::array<double, 4> reals_{0.5, 0.25, 1, 2};
  std::array<int, 2 * axes> integers_{};
  const char* name_ = nullptr;
  /// Made only for the calls that need one.
  std::unique_ptr<TemporaryFile> file_;
  std::array<char, 4096> path_{};

  ql_lattice* new_lattice_ = nullptr;
  ql_layout* new_layout_ = nullptr;
  ql_gauge* new_gauge_ = nullptr;
  ql_operator* new_op_ = nullptr;
  ql_solver* new_solver_ = nullptr;
  ql_field* new_field_ = nullptr;
};

}  // namespace ql::test
