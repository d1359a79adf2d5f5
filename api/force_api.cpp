// The C API of the quarks' forces, for applications with their own molecular dynamics.

#include <cmath>

#include "api/call.hpp"
#include "operators/part.hpp"

using namespace ql;
using namespace ql::api;

namespace {

/// The terms weights[i] Re y_i^dagger A x_i that an application has passed, checked on every rank.
class Pairs {
 public:
  Pairs(ql_operator& op, int part, const ql_layout* layout, int count, const double* weights, const void* y,
        const void* x)
      : state_(*op.state), part_(state_, part) {
    Lattice& lattice = *op.lattice;
    require_count(count);
    state_.require_force();
    part_.require_force();
    lattice.comm().together([&] {
      require_finite(weights, count, "weights");
      arrays_.push_back(input_spinors(lattice, layout, part_.output(Precision::f64, count), y, "y"));
      arrays_.push_back(input_spinors(lattice, layout, part_.input(Precision::f64, count), x, "x"));
    });
    weights_ = {weights, static_cast<std::size_t>(count)};
  }

  void add_to(QuarkForce& sum) const {
    const std::vector<Batch> batches =
        even_batches(static_cast<int>(weights_.size()), part_.most_force_terms());
    const int size = batches.front().count;
    const auto y = state_.workspace().borrow(part_.output(Precision::f64, size));
    const auto x = state_.workspace().borrow(part_.input(Precision::f64, size));
    for (const Batch batch : batches) {
      arrays_[0].import_to(y, batch);
      arrays_[1].import_to(x, batch);
      // A short batch leaves some earlier pairs in the fields.
      std::vector<double> weights(size);
      std::ranges::copy(weights_.subspan(batch.first, batch.count), weights.begin());
      part_.add_force(sum, weights, y, x);
    }
  }

 private:
  ConfiguredOperator& state_;
  Part part_;
  std::vector<ApplicationSpinors> arrays_;
  std::span<const double> weights_;
};

std::pair<DiagonalParts&, Sites> diagonal_term_of(ConfiguredOperator& op, int part) {
  if (part != QL_SITE_EE && part != QL_SITE_OO)
    refuse("part is {}, but must be QL_SITE_EE or QL_SITE_OO", part);
  DiagonalParts* const diagonal = op.ready().diagonal_parts();
  if (diagonal == nullptr || !op.action().has.even_odd)
    fail(Status::unsupported,
         "action={} has no determinant of its diagonal term, which is for Wilson-type quarks with even-odd "
         "parts",
         op.action().name);
  return {*diagonal, part == QL_SITE_EE ? Sites::even : Sites::odd};
}

/// Writes the force of the terms that `add` gives.
void write_force(ql_operator& op, const ql_layout* layout, void* force, FunctionRef<void(QuarkForce&)> add) {
  Lattice& lattice = *op.lattice;
  op.state->require_force();
  op.state->require_one_gauge_field();
  const ApplicationLinks theirs = agreed_links(lattice, layout, force, LinkArray::force);
  QuarkForce sum(lattice);
  add(sum);
  require_finite_result(lattice, theirs.export_from(op.state->finished(sum)));
}

}  // namespace

int ql_force(ql_operator* op, int part, const ql_layout* layout, int count, const double* weights, void* force,
             const void* y, const void* x) {
  return collective(__func__, op, "op",
                    {{"part", part}, meaning_of(layout), {"count", count}, numbers("weights", weights, count)},
                    [&] {
                      const Pairs pairs(*op, part, layout, count, weights, y, x);
                      write_force(*op, layout, force, [&](QuarkForce& sum) { pairs.add_to(sum); });
                    });
}

int ql_site_log_det(ql_operator* op, int part, const ql_layout* layout, double* value, void* force) {
  return collective(__func__, op, "op",
                    {{"part", part}, meaning_of(layout), {"whether force is NULL", force == nullptr}}, [&] {
                      op->lattice->comm().together([&] { required(value, "value"); });
                      const auto term = diagonal_term_of(*op->state, part);
                      const double log_det = term.first.log_det(term.second);
                      require_finite_result(*op->lattice, std::isfinite(log_det));
                      if (force != nullptr)
                        write_force(*op, layout, force, [&](QuarkForce& sum) {
                          term.first.add_log_det_force(sum, 1, term.second);
                        });
                      *value = log_det;
                    });
}

int ql_force_add(ql_operator* op, int part, const ql_layout* layout, int count, const double* weights,
                 const void* y, const void* x) {
  return collective(__func__, op, "op",
                    {{"part", part}, meaning_of(layout), {"count", count}, numbers("weights", weights, count)},
                    [&] {
                      const Pairs pairs(*op, part, layout, count, weights, y, x);
                      op->state->add_to_pending([&](QuarkForce& sum) { pairs.add_to(sum); });
                    });
}

int ql_force_add_log_det(ql_operator* op, int part, double weight) {
  return collective(__func__, op, "op", {{"part", part}, numbers("weight", &weight, 1)}, [&] {
    if (!std::isfinite(weight)) refuse("weight is {}, but must be finite", weight);
    const auto term = diagonal_term_of(*op->state, part);
    op->state->require_force();
    op->state->add_to_pending([&](QuarkForce& sum) { term.first.add_log_det_force(sum, weight, term.second); });
  });
}

int ql_force_finish(ql_operator* op, const ql_layout* layout, void* force, void* clover_force) {
  return collective(
      __func__, op, "op", {meaning_of(layout), {"whether clover_force is NULL", clover_force == nullptr}}, [&] {
        Lattice& lattice = *op->lattice;
        ConfiguredOperator& state = *op->state;
        state.ready();
        state.require_force();
        const ApplicationLinks theirs = agreed_links(lattice, layout, force, LinkArray::force);
        std::optional<ApplicationLinks> of_clover;
        if (clover_force == nullptr) {
          state.require_one_gauge_field();
        } else {
          if (state.role_links() == nullptr)
            refuse("clover_force must be NULL, since the clover term has no links of its own");
          of_clover.emplace(agreed_links(lattice, layout, clover_force, LinkArray::force));
          lattice.comm().together([&] {
            if (theirs.array().overlaps(of_clover->array())) refuse("force and clover_force overlap");
          });
        }
        const std::unique_ptr<QuarkForce> sum = state.take_pending();
        const bool is_finite = !of_clover || of_clover->export_from(state.finished_on_role_links(*sum));
        require_finite_result(lattice, theirs.export_from(state.finished(*sum)) && is_finite);
      });
}
