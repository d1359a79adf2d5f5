// MILC's sample solution of the asqtad operator, from the folder QUARKLINE_TEST_DATA.
#pragma once

#include "tests/support/host.hpp"

namespace ql::test {

constexpr Coord asqtad_dims{8, 8, 8, 8};

/// Whether the folder of other codes' files has been named.
bool has_test_data();

/// Solves MILC's two systems on this lattice, and checks this rank's part of the solutions.
void check_asqtad(Handle<ql_lattice> lattice);

}  // namespace ql::test
