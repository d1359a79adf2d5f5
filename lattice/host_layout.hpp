// A host's own arrays, and the copies between them and fields.
#pragma once

#include <cstddef>

#include "lattice/field.hpp"

namespace ql {

/// The plain layout: [source][t][z][y][x][s][component] of complex numbers. An array of one parity holds that
/// parity's sites in the same order.
struct HostLayout {
  Precision precision = Precision::f64;
};

/// Of a host array that holds such a field.
std::size_t host_bytes(const Lattice& lattice, const FieldShape& shape, const HostLayout& layout);

void import_field(FieldSpan field, const HostLayout& layout, const void* array);
void export_field(FieldView field, const HostLayout& layout, void* array);

}  // namespace ql
