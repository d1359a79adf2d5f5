#include "gauge/action/clover_force.hpp"

#include "gauge/paths.hpp"

namespace ql {

void add_clover_force(MatrixSpan force, MatrixSpan factors, MatrixView links) {
  PathSum loops;
  for (int mu = 0, plane = 0; mu < axes; ++mu)
    for (int nu = mu + 1; nu < axes; ++nu, ++plane)
      for (Path leaf : clover_leaves(mu, nu)) {
        leaf.steps.push_back(site_matrix(plane));
        loops.push_back(leaf);
      }
  copy_matrices(factors, 0, links, {});
  add_loop_force(force, factors, loops_by_link(loops), 1, {});
}

}  // namespace ql
