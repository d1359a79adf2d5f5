// The library's C API as the adapters use it. An application has no way to handle our errors, so they stop it.
#pragma once

#include <fmt/format.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "quarkline.h"

namespace ql::hosts {

/// Prints the message, and ends the program on all ranks.
[[noreturn]] void stop(std::string_view message);
/// Stops with the library's message unless the status is QL_OK.
void check(int status);

template <class T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

template <class T, class Parent>
Handle<T> make(int (*create)(T**, Parent*, const char*), void (*destroy)(T*), Parent* parent,
               const std::string& options) {
  T* handle = nullptr;
  check(create(&handle, parent, options.c_str()));
  return {handle, destroy};
}

inline Handle<ql_layout> make_layout(ql_lattice* lattice, const std::string& options) {
  return make(ql_layout_create, ql_layout_destroy, lattice, options);
}

/// The loosest tolerance that a solver takes.
constexpr double loosest_tolerance = 0.5;

/// The loops of each kind at one site, as ql_gauge_loops takes them.
constexpr std::string_view plaquette_loops = "xyXY xzXZ xtXT yzYZ ytYT ztZT ";
constexpr std::string_view rectangle_loops =
    "xxyXXY xxzXXZ xxtXXT yyxYYX yyzYYZ yytYYT zzxZZX zzyZZY zztZZT ttxTTX ttyTTY ttzTTZ ";

/// Some arrays, as a layout with the option `separate` takes them. It serves as an argument of one call.
class PointerList {
 public:
  explicit PointerList(std::vector<void*> pointers) : pointers_(std::move(pointers)) {}
  operator void*() { return static_cast<void*>(pointers_.data()); }

 private:
  std::vector<void*> pointers_;
};
template <class... Numbers>
PointerList list(Numbers*... arrays) {
  return PointerList({arrays...});
}

/// An operator and its solver.
class Equations {
 public:
  Equations(ql_gauge* gauge, const std::string& options)
      : op_(make(ql_operator_create, ql_operator_destroy, gauge, options)),
        solver_(make(ql_solver_create, ql_solver_destroy, op(), "")) {}

  ql_operator* op() const { return op_.get(); }
  /// Sets a parameter of the operator, unless it already has that value.
  void set(const char* key, double value);
  /// Gives the solver these options, and returns it. It keeps its set-up between calls. The words of the
  /// environment variable QUARKLINE_SOLVER are added to the options.
  ql_solver* solver(const std::string& options);

  /// Whether this is the first call for this part and the present parameters.
  bool is_new(int part);

 private:
  Handle<ql_operator> op_;
  Handle<ql_solver> solver_;
  std::map<std::string, double> parameters_;
  std::set<std::string> seen_;
};

/// How a solve has ended.
struct Outcome {
  /// Stops on any error but QL_NOT_CONVERGED.
  Outcome(int status, ql_solver* solver);

  bool converged;
  int iterations;
  /// The largest relative residual.
  double residual;
};

/// Stops, and says what differs, unless `result` is what this part of the operator makes of `in`. `theirs`
/// names the application's routine.
void require_same_operator(ql_operator* op, int part, const ql_layout* layout, const void* result,
                           const void* in, std::string_view theirs);

}  // namespace ql::hosts
