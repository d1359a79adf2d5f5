// From options to the typed settings of the layers below.
#pragma once

#include "gauge/gauge_field.hpp"
#include "gauge/smearing/smearing.hpp"
#include "gauge/update/heat_bath.hpp"
#include "io/gauge_file.hpp"
#include "io/gauge_writer.hpp"
#include "io/spinor_file.hpp"
#include "lattice/lattice.hpp"
#include "lattice/layout/spin_basis.hpp"
#include "options/tables.hpp"
#include "solvers/solver.hpp"

namespace ql {

/// The lattice options before the caller's: the defaults, then QUARKLINE_OPTIONS, then QUARKLINE_BACKEND.
Options lattice_defaults();
LatticeSettings lattice_settings(const Options& lattice, int rank);

Precision precision_of(std::int64_t width);
NamedBasis basis_of(const Options& layout);
Projector projector_of(const Options& layout);
Reunitarise reunitarise_of(const Options& gauge);
ReadSettings read_settings(const Options& file, const std::optional<Coord>& dims);
/// Refuses what the format has no place for.
WriteSettings write_settings(const Options& gauge_output, const std::string& path);
SpinorFileSettings spinor_file_settings(const Options& field_output, const std::string& path);
HeatBathSettings heat_bath_settings(const Options& heat_bath);

/// Refuses what this operator cannot be solved with.
SolverSettings solver_settings(const Options& solver, const Options& dirac);

}  // namespace ql
