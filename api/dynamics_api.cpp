// The C API of what molecular dynamics does with the links alone: the gauge action with its force, the force of
// the clover leaves, the update by momenta, reunitarisation, and the flow.
#include <cmath>

#include "api/call.hpp"
#include "gauge/action/clover_force.hpp"
#include "gauge/action/loop_action.hpp"
#include "gauge/fixed_links.hpp"
#include "gauge/folded_signs.hpp"
#include "gauge/link_checks.hpp"

using namespace ql;
using namespace ql::api;

namespace {

/// Gives the value and the force of some loops, as far as they are asked for.
void evaluate_loops(ql_gauge& handle, const PathSum& loops, double factor, const ql_layout* layout,
                    double* value, void* force) {
  const GaugeField& gauge = *handle.gauge;
  Lattice& lattice = gauge.lattice();
  const MatrixView links = gauge.links();
  refuse_staggered_phases(gauge, "name them in the layout's link_phases");
  const double action = value != nullptr ? factor * loop_action(links, loops) : 0;
  require_finite_result(lattice, std::isfinite(action));
  if (force != nullptr) {
    const ApplicationLinks theirs = agreed_links(lattice, layout, force, LinkArray::force);
    const MatrixField sum(lattice, links.shape());
    add_force_of_action(sum, links, loops, factor,
                        gauge.compressible(Precision::f64) ? Links::special_unitary : Links::any,
                        handle.workspace);
    clear_fixed_links(sum);
    require_finite_result(lattice, theirs.export_from(sum));
  }
  if (value != nullptr) *value = action;
}

CallArgument wanted(const double* value, const void* force) {
  return {"which of value and force are NULL", (value == nullptr ? 1 : 0) + (force == nullptr ? 2 : 0)};
}

void require_antihermitian(MatrixView matrices) {
  using Survey = abi::SurveyMatrices;
  const std::vector<double> largest = reduce_at_sites(matrices, Survey::findings, Reduction::Kind::largest,
                                                      matrices.lattice().backend().sites->survey_matrices,
                                                      {matrices.data(), matrices_per_site(matrices)});
  if (largest[Survey::hermitian_squared] > 1e-24 * largest[Survey::entry_squared])
    refuse("tensor must hold anti-Hermitian matrices: pass (X - X^dagger) / 2");
}

/// The links are changed in a copy, so that an error leaves them as they were.
MatrixField copy_of(const GaugeField& gauge) {
  MatrixField links(gauge.lattice(), gauge.links().shape());
  copy(links, gauge.links());
  return links;
}

}  // namespace

int ql_gauge_action(ql_gauge* gauge, const char* options, const ql_layout* layout, double* value, void* force) {
  return collective(__func__, gauge, "gauge", {meaning_of(layout), wanted(value, force)}, [&] {
    const TimeBoundary& boundary = gauge->lattice->time_boundary();
    const GaugeAction action = gauge_action_of(agreed_options(*gauge->lattice, options::gauge_action, options));
    action.require_fit(boundary);
    evaluate_loops(*gauge, action.loops(boundary), action.beta, layout, value, force);
  });
}

int ql_gauge_loops(ql_gauge* gauge, const char* loops, int count, const double* weights,
                   const ql_layout* layout, double* value, void* force) {
  return collective(
      __func__, gauge, "gauge",
      {{"count", count}, numbers("weights", weights, count), meaning_of(layout), wanted(value, force)}, [&] {
        const PathSum parsed = agreed(*gauge->lattice, [&] {
          require_count(count);
          require_finite(weights, count, "weights");
          return loops_from_text(&required(loops, "loops"), std::span(weights, count));
        });
        gauge->lattice->comm().require_same("the loops", loops);
        evaluate_loops(*gauge, parsed, 1, layout, value, force);
      });
}

int ql_gauge_clover_force(ql_gauge* gauge, const ql_layout* layout, void* force, const void* tensor) {
  return collective(__func__, gauge, "gauge", {meaning_of(layout)}, [&] {
    Lattice& lattice = *gauge->lattice;
    const MatrixView links = gauge->gauge->links();
    refuse_staggered_phases(*gauge->gauge, "name them in the layout's link_phases");
    const ApplicationLinks theirs = agreed_links(lattice, layout, force, LinkArray::force);
    const MatrixLoan factors(gauge->workspace.borrow(matrix_shape(abi::planes)));
    lattice.comm().together([&] {
      const ApplicationSpinors given = application_spinors(lattice, nullptr, factors.shape(), tensor, "tensor");
      if (!given.import_to(factors, {0, factors.shape().sources})) given.refuse_numbers();
    });
    require_antihermitian(factors);
    const MatrixLoan both(gauge->workspace.borrow(matrix_shape(axes + abi::planes)));
    copy_matrices(both, axes, factors, {.directions = abi::planes});
    const MatrixField sum(lattice, links.shape());
    add_clover_force(sum, both, links);
    clear_fixed_links(sum);
    require_finite_result(lattice, theirs.export_from(sum));
  });
}

int ql_gauge_update(ql_gauge* gauge, const ql_layout* layout, double step, const void* momenta) {
  return collective(__func__, gauge, "gauge", {meaning_of(layout), numbers("step", &step, 1)}, [&] {
    Lattice& lattice = *gauge->lattice;
    if (!std::isfinite(step)) refuse("step is {}, but must be finite", step);
    MatrixField links = copy_of(*gauge->gauge);
    const MatrixField moves = agreed_links(lattice, layout, momenta, LinkArray::momenta).as_given(lattice);
    clear_fixed_links(moves);
    // Beyond this size the exponential has no digit left.
    if (!(std::abs(step) * std::sqrt(real_product(moves, moves)) < 1e15))
      refuse("momenta holds numbers that are not finite, or step times the momenta is too large");
    move_links(links, moves, step);
    gauge->gauge->adopt(std::move(links));
  });
}

int ql_gauge_reunitarise(ql_gauge* gauge, double* change) {
  return collective(__func__, gauge, "gauge", {}, [&] {
    MatrixField links = copy_of(*gauge->gauge);
    if (!gauge->gauge->compressible(Precision::i16) || abi::colours != 3) refuse_folded_signs(links);
    const double largest = reunitarise(links).change;
    gauge->gauge->adopt(std::move(links));
    if (change != nullptr) *change = largest;
  });
}

int ql_gauge_flow(ql_gauge* out, ql_gauge* in, const char* options) {
  return collective(__func__, out, "out", {which("in", in)}, [&] {
    const Lattice& lattice = *out->lattice;
    lattice.comm().together([&] { sibling(lattice, in, "in"); });
    const Options given = agreed_options(lattice, options::flow, options);
    given.require("flow_time");
    const MatrixView links = in->gauge->links();
    refuse_staggered_phases(*in->gauge, "name them in the layout's link_phases");
    out->gauge->adopt(flowed_links(links, flow_settings(given)));
  });
}

int ql_gauge_field_strength(ql_gauge* gauge, double* energy, double* charge) {
  return collective(__func__, gauge, "gauge", {}, [&] {
    gauge->lattice->comm().together([&] {
      required(energy, "energy");
      required(charge, "charge");
    });
    const FieldStrength found = field_strength(gauge->gauge->links());
    require_finite_result(*gauge->lattice, std::isfinite(found.energy));
    *energy = found.energy;
    *charge = found.charge;
  });
}
