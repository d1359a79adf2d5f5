// Dense matrices with one in each lane, in 64 and 32 bits.
#pragma once

#include "kernels/abi.hpp"

namespace ql::abi {

/// out = left right, at each vector of three fields whose blocks are [row][column].
struct MatrixProduct {
  void* out;
  const void* left;
  const void* right;
  int rows, columns, inner;
};

struct MatrixKernels {
  void (*multiply[precisions])(const MatrixProduct&, Range vectors);
};

}  // namespace ql::abi
