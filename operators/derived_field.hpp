#pragma once

#include <cstdint>
#include <optional>

#include "base/function_ref.hpp"
#include "lattice/field/field.hpp"

namespace ql {

/// A field that is computed from something else, such as the links, and recomputed only when that has changed.
class DerivedField {
 public:
  /// Calls `build` unless the field was last built for this version. Collective.
  FieldView get(Lattice& lattice, const FieldShape& shape, std::uint64_t version,
                FunctionRef<void(FieldSpan)> build) {
    if (!field_ || field_->shape() != shape) {
      version_.reset();
      field_.emplace(lattice, shape);
    }
    const FieldSpan field = *field_;
    if (version_ != version) {
      version_.reset();
      build(field);
      version_ = version;
    }
    return field;
  }

 private:
  std::optional<Field> field_;
  std::optional<std::uint64_t> version_;
};

}  // namespace ql
