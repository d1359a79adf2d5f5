// A host of the C API, as tests need one: handles that free themselves, and statuses that throw.
#pragma once

#include <memory>
#include <string>

#include "quarkline.h"
#include "tests/support/arrays.hpp"

namespace ql::test {

/// Throws the status, with ql_last_error, unless it is QL_OK.
void ok(int status);

template <class T>
using Handle = std::unique_ptr<T, void (*)(T*)>;

template <class T, class Create, class... Args>
Handle<T> make(const Create& create, void (*destroy)(T*), Args... args) {
  T* handle = nullptr;
  ok(create(&handle, args...));
  return {handle, destroy};
}

Handle<ql_lattice> serial_lattice(const Coord& dims, const std::string& options = "");

struct Solution {
  Array x;
  int status;
  std::string message;
  double iterations, residual;
  std::vector<double> iterations_of_source{};
};

/// A lattice with links and an operator.
class Host {
 public:
  /// `links` are those of the whole lattice.
  Host(Handle<ql_lattice> on, const Coord& whole, const Array& links, const std::string& operator_options);
  /// On one rank, with formula links.
  Host(const Coord& whole, const std::string& lattice_options, const std::string& operator_options);

  /// This rank's part of a whole field.
  Array local(const Array& field, Sites sites = Sites::all) const;

  Handle<ql_field> field(const std::string& options) const;
  Handle<ql_solver> solver(const std::string& options) const;

  /// Gives the operator the links of a whole lattice in this role.
  void set_links(const char* role, const Array& links, const ql_layout* layout = nullptr) const;

  /// By ql_apply.
  Array apply(int part, const Array& in, int count = 1) const;
  /// The same for one field, whose result has another size.
  Array apply_into(std::size_t size, int part, const Array& in) const;
  /// By ql_field_apply, between fields on these sites.
  Array apply_resident(int part, const Array& in, Sites to, Sites from, int bits, int count = 1) const;
  Solution solve(const std::string& options, const Array& b, const Array& guess = {}, int count = 1) const;
  /// This rank's.
  Array links() const;

  Coord dims;
  Handle<ql_lattice> lattice;
  Handle<ql_gauge> gauge;
  Handle<ql_operator> op;
};

}  // namespace ql::test
