// Converts options to the typed settings that the rest of the library takes.
#pragma once

#include "gauge/gauge_field.hpp"
#include "gauge/smearing/smearing.hpp"
#include "gauge/update/heat_bath.hpp"
#include "io/gauge_file.hpp"
#include "io/gauge_writer.hpp"
#include "io/spinor_file.hpp"
#include "lattice/lattice.hpp"
#include "lattice/layout/spin_basis.hpp"
#include "options/gauge_action_options.hpp"
#include "options/tables.hpp"
#include "solvers/solver.hpp"

namespace ql {

/// Returns the lattice options that apply before the caller's own. QUARKLINE_OPTIONS overrides the defaults,
/// and QUARKLINE_BACKEND overrides both.
Options lattice_defaults();
LatticeSettings lattice_settings(const Options& lattice, int rank);

Precision precision_of(std::int64_t width);
NamedBasis basis_of(const Options& layout);
Projector projector_of(const Options& layout);
Reunitarise reunitarise_of(const Options& gauge);
ReadSettings read_settings(const Options& file, const std::optional<Coord>& dims);
/// Refuses options that the chosen format cannot store.
WriteSettings write_settings(const Options& gauge_output, const std::string& path);
SpinorFileSettings spinor_file_settings(const Options& field_output, const std::string& path);
HeatBathSettings heat_bath_settings(const Options& heat_bath);

/// Refuses solver options that do not suit the operator that `dirac` describes.
SolverSettings solver_settings(const Options& solver, const Options& dirac);

}  // namespace ql
