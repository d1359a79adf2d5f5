// An action that is a list of weighted loops. It is the sum over loops and sites of weight (1 - Re tr(loop) /
// N).
#pragma once

#include <span>
#include <string_view>

#include "gauge/paths.hpp"

namespace ql {

/// Parses loops such as "xyXY xxyXXY", in which a capital letter is a step backward. Refuses a loop that does
/// not close, and a number of loops other than that of the weights.
PathSum loops_from_text(std::string_view text, std::span<const double> weights);

/// What is known about the links. The force of those in SU(N) takes less arithmetic.
enum class Links { any, special_unitary };

/// Both are collective.
double loop_action(MatrixView links, const PathSum& loops);
void add_force_of_action(MatrixSpan force, MatrixView links, const PathSum& loops, double factor, Links kind,
                         Workspace& workspace);

}  // namespace ql
