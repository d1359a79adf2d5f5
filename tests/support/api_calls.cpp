#include "tests/support/api_calls.hpp"

#include <numeric>
#include <type_traits>
#include <utility>

#include "lattice/layout/spin_basis.hpp"

namespace ql::test {
namespace {

using Kind = Argument::Kind;

template <class Parameter>
Parameter passed_as(const Argument& argument) {
  if constexpr (std::is_arithmetic_v<Parameter>) {
    return static_cast<Parameter>(argument.number);
  } else {
    return reinterpret_cast<Parameter>(const_cast<void*>(argument.pointer));
  }
}

template <class... Parameters>
Call call_of(const char* name, int (*function)(Parameters...), std::vector<Argument> arguments) {
  return {name, std::move(arguments), [function](const std::vector<Argument>& given) {
            return [&]<std::size_t... k>(std::index_sequence<k...>) {
              return function(passed_as<Parameters>(given.at(k))...);
            }(std::index_sequence_for<Parameters...>());
          }};
}

Call after(const std::function<void()>& prepare, Call call) {
  call.prepare = prepare;
  return call;
}

Argument nullable(Argument argument) {
  argument.may_be_null = true;
  return argument;
}

template <class T>
Argument made(T** place) {
  return {Kind::new_handle, static_cast<const void*>(place)};
}

Argument words(const char* options) { return nullable({Kind::options, options}); }
Argument text(const char* characters) { return {Kind::text, characters}; }
Argument integer(int value) { return {Kind::integer, nullptr, static_cast<double>(value)}; }
Argument real(double value) { return {Kind::real, nullptr, value}; }

Array plain_gammas() {
  Array entries;
  for (const SpinMatrix& gamma : gammas_of(NamedBasis::degrand_rossi))
    for (const auto& row : gamma) entries.insert(entries.end(), row.begin(), row.end());
  return entries;
}

}  // namespace

Caller::Caller(const CallerOptions& options)
    : options_(options),
      host_(dims, options.lattice, options.dirac),
      layout_(make(ql_layout_create, ql_layout_destroy, host_.lattice.get(), nullptr)),
      solver_(host_.solver(options.solver)),
      x_(host_.field("")),
      b_(host_.field("")),
      propagator_(make(ql_field_create, ql_field_destroy,
                       make(ql_operator_create, ql_operator_destroy, host_.gauge.get(), "action=wilson").get(),
                       "count=12")),
      in_(formula(2, volume(dims) * std::max(36, 2 * options.site_size))),
      out_(in_.size()),
      links_(formula_links(dims, 3)),
      product_(in_.size()),
      gammas_(plain_gammas()),
      table_(volume(dims)) {
  std::iota(table_.rbegin(), table_.rend(), 0);
  ok(ql_field_import(b_.get(), nullptr, in_.data()));
}

Caller::~Caller() {
  ql_lattice_destroy(new_lattice_);
  ql_layout_destroy(new_layout_);
  ql_gauge_destroy(new_gauge_);
  ql_operator_destroy(new_op_);
  ql_solver_destroy(new_solver_);
  ql_field_destroy(new_field_);
}

#define QL_CALL(function, ...) call_of(#function, function, {__VA_ARGS__})

std::vector<Call> Caller::calls() {
  const Argument lattice{Kind::handle, host_.lattice.get()};
  const Argument layout{Kind::handle, layout_.get()};
  const Argument gauge{Kind::handle, host_.gauge.get()};
  const Argument op{Kind::handle, host_.op.get()};
  const Argument solver{Kind::handle, solver_.get()};
  const Argument x{Kind::handle, x_.get()};
  const Argument b{Kind::handle, b_.get()};
  const Argument order = nullable(layout);
  const Argument in{Kind::reals_in, in_.data()};
  const Argument reals{Kind::reals_in, reals_.data()};
  const Argument extents{Kind::other_in, dims.data()};
  const Argument out{Kind::array_out, out_.data()};
  const Argument values{Kind::other_out, &out_[out_.size() - 2]};
  const Argument propagator{Kind::handle, propagator_.get()};
  const Argument columns{Kind::reals_in, columns_.data()};
  const Argument sums{Kind::other_out, out_.data()};
  const Argument integers{Kind::other_out, integers_.data()};
  const Argument path = text(path_.data());

  const auto naming_a_file = [this] {
    file_ = std::make_unique<TemporaryFile>("");
    std::string_view(file_->path()).copy(path_.data(), path_.size() - 1);
  };
  const auto writing_links = [=, this] {
    naming_a_file();
    const Host other(serial_lattice(dims, "threads=1"), dims, links_, "action=wilson");
    ok(ql_gauge_write(other.gauge.get(), path_.data(), "format=nersc"));
  };
  const auto writing_a_setup = [=, this] {
    naming_a_file();
    ok(ql_solver_write_setup(host_.solver(options_.solver).get(), path_.data()));
  };
  const auto writing_a_field = [=, this] {
    naming_a_file();
    ok(ql_field_write(b_.get(), nullptr, path_.data(), "format=npy"));
  };
  const auto applying = [this] { ok(ql_apply(host_.op.get(), QL_M, nullptr, 1, product_.data(), in_.data())); };
  const auto solving = [this] { ok(ql_solve(solver_.get(), nullptr, 1, product_.data(), in_.data())); };
  const auto adding_a_force = [this] {
    ok(ql_force_add(host_.op.get(), QL_M, nullptr, 1, reals_.data(), in_.data(), in_.data()));
  };

  return {
      QL_CALL(ql_colours, integers),
      QL_CALL(ql_lattice_create, made(&new_lattice_), extents, words(options_.lattice.c_str())),
      QL_CALL(ql_lattice_local, lattice, nullable(integers), nullable({Kind::other_out, &integers_[axes]})),
      QL_CALL(ql_lattice_backend, lattice, {Kind::other_out, static_cast<const void*>(&name_)}),
      QL_CALL(ql_lattice_set_log, lattice, nullable({Kind::other_in}), nullable({Kind::other_in})),
      QL_CALL(ql_lattice_set_interrupt, lattice, nullable({Kind::other_in}), nullable({Kind::other_in})),
      QL_CALL(ql_layout_create, made(&new_layout_), lattice, words("preset=bqcd")),
      QL_CALL(ql_layout_set, layout, text("padding"), real(0)),
      QL_CALL(ql_layout_set_sites, layout, {Kind::other_in, table_.data()}, integer(0)),
      QL_CALL(ql_layout_set_gammas, layout, {Kind::reals_in, gammas_.data()}, text("row-major")),
      QL_CALL(ql_gauge_create, made(&new_gauge_), lattice, words("")),
      QL_CALL(ql_gauge_import, gauge, order, {Kind::reals_in, links_.data()}),
      QL_CALL(ql_gauge_export, gauge, order, out),
      after(writing_links, QL_CALL(ql_file_dims, path, integers)),
      after(writing_links, QL_CALL(ql_gauge_read, gauge, path, words(""))),
      after(naming_a_file, QL_CALL(ql_gauge_write, gauge, path, words(""))),
      QL_CALL(ql_gauge_heatbath, gauge, {Kind::options, "beta=6 updates=1 overrelaxation=1"}),
      QL_CALL(ql_gauge_smear, gauge, gauge, words("stout_steps=1 rho=0.1")),
      QL_CALL(ql_gauge_fix, gauge, gauge, {Kind::options, "gauge=coulomb tolerance=1e-2"}, nullable(out)),
      QL_CALL(ql_gauge_fatten, gauge, nullable({Kind::other_in}), gauge, words("three_staple=0.1 project=on")),
      QL_CALL(ql_gauge_flow, gauge, gauge, {Kind::options, "flow_time=0.02"}),
      QL_CALL(ql_gauge_field_strength, gauge, values, {Kind::other_out, &out_.back()}),
      QL_CALL(ql_gauge_plaquette, gauge, values),
      QL_CALL(ql_operator_create, made(&new_op_), gauge, {Kind::options, options_.dirac.c_str()}),
      QL_CALL(ql_operator_set, op, text("twist_x"), real(0.5)),
      QL_CALL(ql_operator_set_links, op, text(options_.site_size == 3 ? "long" : "clover"), gauge),
      QL_CALL(ql_apply, op, integer(QL_NORMAL), order, integer(2), out, in),
      after(applying, QL_CALL(ql_operator_check, op, integer(QL_M), order, {Kind::reals_in, product_.data()},
                              in, nullable(values))),
      QL_CALL(ql_solver_create, made(&new_solver_), op, words("")),
      QL_CALL(ql_solver_set, solver, text("tolerance"), real(0.1)),
      QL_CALL(ql_solver_configure, solver, words(options_.solver.c_str())),
      QL_CALL(ql_solve, solver, order, integer(2), out, in),
      QL_CALL(ql_solve_shifts, solver, order, integer(2), reals, nullable(reals), out, in),
      QL_CALL(ql_solver_setup, solver),
      after(naming_a_file, QL_CALL(ql_solver_write_setup, solver, path)),
      after(writing_a_setup, QL_CALL(ql_solver_read_setup, solver, path)),
      QL_CALL(ql_eigensolve, solver, order, integer(1), values, nullable(out)),
      QL_CALL(ql_solver_deflate, solver, order, integer(2), in),
      after(solving, QL_CALL(ql_solver_get, solver, text("iterations"), values)),
      after(solving, QL_CALL(ql_solver_get_at, solver, text("residual"), integer(0), values)),
      QL_CALL(ql_gauge_action, gauge, {Kind::options, "beta=6"}, order,
              nullable({Kind::other_out, reals_.data()}), nullable(out)),
      QL_CALL(ql_gauge_loops, gauge, text("xyXY xxtXXT"), integer(2), reals, order,
              nullable({Kind::other_out, &reals_.back()}), nullable(out)),
      QL_CALL(ql_gauge_clover_force, gauge, order, out, {Kind::reals_in, tensor_.data()}),
      QL_CALL(ql_gauge_update, gauge, order, real(0.1), in),
      QL_CALL(ql_gauge_reunitarise, gauge, nullable(values)),
      QL_CALL(ql_force, op, integer(QL_SCHUR), order, integer(2), reals, out, in, in),
      QL_CALL(ql_site_log_det, op, integer(QL_SITE_EE), order, {Kind::other_out, reals_.data()}, nullable(out)),
      QL_CALL(ql_force_add, op, integer(QL_SCHUR), order, integer(2), reals, in, in),
      QL_CALL(ql_force_add_log_det, op, integer(QL_SITE_EE), real(-2)),
      after(adding_a_force, QL_CALL(ql_force_finish, op, order, out, nullable({Kind::array_out}))),
      QL_CALL(ql_field_create, made(&new_field_), op, words("precision=16")),
      QL_CALL(ql_field_import, x, order, in),
      QL_CALL(ql_field_export, b, order, out),
      after(naming_a_file, QL_CALL(ql_field_write, x, nullable(b), path, words(""))),
      after(writing_a_field, QL_CALL(ql_field_file_count, path, integers, {Kind::other_out, &integers_[axes]})),
      after(writing_a_field, QL_CALL(ql_field_read, x, nullable({Kind::other_in}), path, words(""))),
      QL_CALL(ql_field_copy, x, b),
      QL_CALL(ql_field_axpby, x, reals, b, reals, b),
      QL_CALL(ql_field_dot, b, b, values),
      QL_CALL(ql_field_apply, op, integer(QL_M), x, b),
      QL_CALL(ql_field_solve, solver, x, b),
      QL_CALL(ql_shift, op, integer(3), integer(QL_BACKWARD), order, integer(2), out, in),
      QL_CALL(ql_field_shift, op, integer(0), integer(QL_FORWARD), x, b),
      QL_CALL(ql_smear, op, {Kind::options, "width=1 steps=2 momentum_x=1"}, order, integer(2), out, in),
      QL_CALL(ql_field_smear, op, {Kind::options, "width=1 steps=2 slice=1 ape_steps=1 alpha=0.5"}, x, b),
      QL_CALL(ql_noise_count, op, words("dilution=time"), integers),
      QL_CALL(ql_noise, op, {Kind::options, "seed=1 dilution=colour"}, integer(1), order, integer(2), out),
      QL_CALL(ql_field_noise, x, {Kind::options, "seed=1"}, integer(0)),
      QL_CALL(ql_contract, op, order, integer(2), in, in, integer(1), extents, sums),
      QL_CALL(ql_field_contract, x, b, integer(1), extents, sums),
      QL_CALL(ql_mesons, lattice, order, columns, columns, integer(1), extents, sums),
      QL_CALL(ql_field_mesons, propagator, propagator, integer(1), extents, sums),
      QL_CALL(ql_baryons, lattice, order, columns, columns, integer(1), extents, sums),
      QL_CALL(ql_field_baryons, propagator, propagator, integer(1), extents, sums),
  };
}

Array Caller::state() const {
  const Array psi(in_.begin(), in_.begin() + volume(dims) * options_.site_size);
  std::vector<Array> parts{out_, host_.links(), psi, psi, host_.apply(QL_M, psi)};
  ok(ql_field_export(x_.get(), layout_.get(), parts[2].data()));
  ok(ql_field_export(b_.get(), layout_.get(), parts[3].data()));
  return joined(parts);
}

}  // namespace ql::test
