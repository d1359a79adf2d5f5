// Fields that are known to hold one kind of thing, such as colour matrices.
//
// A FieldView can hold anything, and is what quark fields and the linear algebra use. A typed view converts to
// one, but the way back must be written out and checks the shape. So a spinor cannot be passed where links are
// expected. A Kind has a static function holds(shape).
#pragma once

#include <utility>

#include "lattice/field/field.hpp"

namespace ql {

template <class Kind>
class ViewOf : public FieldView {
 public:
  explicit ViewOf(FieldView field) : FieldView(field) {
    ensure(Kind::holds(shape()), "a field holds what its type says");
  }

  ViewOf operator[](Sites sites) const { return ViewOf(FieldView::operator[](sites)); }
};

template <class Kind>
class SpanOf : public FieldSpan {
 public:
  explicit SpanOf(FieldSpan field) : FieldSpan(field) {
    ensure(Kind::holds(shape()), "a field holds what its type says");
  }

  operator ViewOf<Kind>() const { return ViewOf<Kind>(FieldView(*this)); }
  SpanOf operator[](Sites sites) const { return SpanOf(FieldSpan::operator[](sites)); }
};

/// A typed span that keeps its memory, which is a Field or a loan from a Workspace.
template <class Kind, class Memory = Field>
class FieldOf : public SpanOf<Kind> {
 public:
  explicit FieldOf(Memory memory) : SpanOf<Kind>(FieldSpan(memory)), memory_(std::move(memory)) {}
  /// A new field of zeros. Collective.
  FieldOf(Lattice& lattice, const FieldShape& shape) : FieldOf(Memory(lattice, shape)) {}

 private:
  Memory memory_;
};

}  // namespace ql
