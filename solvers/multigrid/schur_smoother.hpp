// Smoothers for the Schur system of Wilson-type quarks, and preconditioners that are made of them.
#pragma once

#include <memory>

#include "solvers/krylov/problem.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql {

/// Improves u as a solution of the asymmetric Schur system. Overwrites b. Collective.
void smooth_schur(const FineMatrix& matrix, const SmootherSettings& smoother, FieldSpan u, FieldSpan b);

FineMatrix in_asymmetric_form(FineMatrix matrix);
/// Turns a preconditioner for the asymmetric form of a Schur operator into one for the form that it has.
std::unique_ptr<Preconditioner> for_either_form(const FineMatrix& matrix,
                                                std::unique_ptr<Preconditioner> asymmetric);

/// The Schwarz alternating procedure alone, in this precision.
std::unique_ptr<Preconditioner> sap_preconditioner(const FineMatrix& matrix, const SapSettings& sap,
                                                   Precision precision);

/// Refuses an operator for which the Schwarz alternating procedure cannot run.
void require_sap(DiracOperator& dirac);

}  // namespace ql
