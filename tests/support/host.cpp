#include "tests/support/host.hpp"

#include <utility>

#include "base/error.hpp"

namespace ql::test {

void ok(int status) {
  if (status != QL_OK) throw Error(static_cast<Status>(status), ql_last_error());
}

Handle<ql_lattice> serial_lattice(const Coord& dims, const std::string& options) {
  return make(ql_lattice_create, ql_lattice_destroy, dims.data(), options.c_str());
}

Host::Host(Handle<ql_lattice> on, const Coord& whole, const Array& links, const std::string& operator_options)
    : dims(whole),
      lattice(std::move(on)),
      gauge(make(ql_gauge_create, ql_gauge_destroy, lattice.get(), nullptr)),
      op(make(ql_operator_create, ql_operator_destroy, gauge.get(), operator_options.c_str())) {
  ok(ql_gauge_import(gauge.get(), nullptr, local(links).data()));
}

Host::Host(const Coord& whole, const std::string& lattice_options, const std::string& operator_options)
    : Host(serial_lattice(whole, lattice_options), whole, formula_links(whole), operator_options) {}

Array Host::local(const Array& field, Sites sites) const {
  Coord extent{};
  Coord origin{};
  ok(ql_lattice_local(lattice.get(), extent.data(), origin.data()));
  return part_of(field, dims, sites, origin, extent);
}

Handle<ql_field> Host::field(const std::string& options) const {
  return make(ql_field_create, ql_field_destroy, op.get(), options.c_str());
}

Handle<ql_solver> Host::solver(const std::string& options) const {
  return make(ql_solver_create, ql_solver_destroy, op.get(), options.c_str());
}

Array Host::apply(int part, const Array& in, int count) const {
  Array out(in.size());
  ok(ql_apply(op.get(), part, nullptr, count, out.data(), in.data()));
  return out;
}

Array Host::apply_into(std::size_t size, int part, const Array& in) const {
  Array out(size);
  ok(ql_apply(op.get(), part, nullptr, 1, out.data(), in.data()));
  return out;
}

void Host::set_links(const char* role, const Array& links, const ql_layout* layout) const {
  const auto other = make(ql_gauge_create, ql_gauge_destroy, lattice.get(), nullptr);
  ok(ql_gauge_import(other.get(), layout, local(links).data()));
  ok(ql_operator_set_links(op.get(), role, other.get()));
}

Array Host::apply_resident(int part, const Array& in, Sites to, Sites from, int bits, int count) const {
  const auto on = [&](Sites sites) {
    return field(fmt::format("sites={} precision={} count={}", sites_name(sites), bits, count));
  };
  const auto source = on(from);
  const auto result = on(to);
  Array out(in.size());
  ok(ql_field_import(source.get(), nullptr, in.data()));
  ok(ql_field_apply(op.get(), part, result.get(), source.get()));
  ok(ql_field_export(result.get(), nullptr, out.data()));
  return out;
}

Solution Host::solve(const std::string& options, const Array& b, const Array& guess, int count) const {
  const auto handle = solver(options);
  Solution solution{guess.empty() ? Array(b.size(), 7) : guess, QL_OK, "", 0, 0};
  solution.status = ql_solve(handle.get(), nullptr, count, solution.x.data(), b.data());
  if (solution.status != QL_NOT_CONVERGED) ok(solution.status);
  if (solution.status != QL_OK) solution.message = ql_last_error();
  ok(ql_solver_get(handle.get(), "iterations", &solution.iterations));
  ok(ql_solver_get(handle.get(), "residual", &solution.residual));
  for (int i = 0; i < count; ++i)
    ok(ql_solver_get_at(handle.get(), "iterations", i, &solution.iterations_of_source.emplace_back()));
  return solution;
}

Array Host::links() const {
  Array exported = local(unit_links(dims));
  ok(ql_gauge_export(gauge.get(), nullptr, exported.data()));
  return exported;
}

}  // namespace ql::test
