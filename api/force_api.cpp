// The C API of forces, for applications with their own molecular dynamics.

#include <cmath>

#include "api/call.hpp"
#include "operators/part.hpp"

using namespace ql;
using namespace ql::api;

int ql_force(ql_operator* op, int part, const ql_layout* layout, int count, const double* weights, void* force,
             const void* y, const void* x) {
  return collective(__func__, op, "op",
                    {{"part", part}, meaning_of(layout), {"count", count}, numbers("weights", weights, count)},
                    [&] {
                      Lattice& lattice = *op->lattice;
                      require_count(count);
                      const Part chosen(*op->state, part);
                      op->state->require_force();
                      const FieldShape shape = chosen.input(Precision::f64, 1);
                      const auto [left, right] = agreed(lattice, [&] {
                        require_finite(weights, count, "weights");
                        return std::pair{input_spinors(lattice, layout, shape.with_sources(count), y, "y"),
                                         input_spinors(lattice, layout, shape.with_sources(count), x, "x")};
                      });
                      const ApplicationLinks theirs = agreed_links(lattice, layout, force, LinkArray::force);

                      QuarkForce sum(lattice);
                      const auto one_y = op->state->workspace().borrow(shape);
                      const auto one_x = op->state->workspace().borrow(shape);
                      for (int i = 0; i < count; ++i) {
                        left.import_to(one_y, {i, 1});
                        right.import_to(one_x, {i, 1});
                        chosen.add_force(sum, weights[i], one_y, one_x);
                      }
                      require_finite_result(lattice, theirs.export_from(op->state->finished(sum)));
                    });
}

int ql_site_log_det(ql_operator* op, int part, const ql_layout* layout, double* value, void* force) {
  return collective(
      __func__, op, "op", {{"part", part}, meaning_of(layout), {"whether force is NULL", force == nullptr}},
      [&] {
        Lattice& lattice = *op->lattice;
        lattice.comm().together([&] { required(value, "value"); });
        if (part != QL_SITE_EE && part != QL_SITE_OO)
          refuse("part is {}, but must be QL_SITE_EE or QL_SITE_OO", part);
        DiagonalParts* const diagonal = op->state->ready().diagonal_parts();
        if (diagonal == nullptr || !op->state->action().has.even_odd)
          fail(Status::unsupported,
               "action={} has no determinant of its diagonal term, which is for Wilson-type quarks "
               "with even-odd parts",
               op->state->action().name);
        const Sites parity = part == QL_SITE_EE ? Sites::even : Sites::odd;
        const double log_det = diagonal->log_det(parity);
        require_finite_result(lattice, std::isfinite(log_det));
        if (force != nullptr) {
          op->state->require_force();
          const ApplicationLinks theirs = agreed_links(lattice, layout, force, LinkArray::force);
          QuarkForce sum(lattice);
          diagonal->add_log_det_force(sum, 1, parity);
          require_finite_result(lattice, theirs.export_from(op->state->finished(sum)));
        }
        *value = log_det;
      });
}
