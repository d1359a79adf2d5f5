// Temporary fields that are kept between calls, so that only the first call allocates.
#pragma once

#include <list>
#include <memory>

#include "lattice/field/field.hpp"

namespace ql {

class Workspace {
  struct Slot {
    Field field;
    bool lent;
  };

 public:
  /// A borrowed field with arbitrary contents. It returns to the workspace at the end of its scope.
  class Loan : public FieldSpan {
   public:
    Loan(Slot& slot, const FieldShape& shape)
        : FieldSpan(slot.field.lattice(), shape, slot.field.data()), slot_(&slot) {
      slot.lent = true;
    }

   private:
    struct GiveBack {
      void operator()(Slot* slot) const { slot->lent = false; }
    };
    std::unique_ptr<Slot, GiveBack> slot_;
  };

  explicit Workspace(Lattice& lattice) : lattice_(lattice) {}

  /// Lends a field of this shape. Fields with several sources or slices in s are large, so a new field frees
  /// the unused ones that have a different number of them. Collective.
  Loan borrow(const FieldShape& shape) {
    for (Slot& slot : slots_)
      if (!slot.lent && (slot.field.shape() == shape || slot.field.shape() == shape.on(opposite(shape.sites))))
        return {slot, shape};
    // All ranks must keep the same fields, so free none until the ranks are known to be making the same call.
    lattice_.comm().await_agreement();
    slots_.remove_if([&](const Slot& slot) { return !slot.lent && supersedes(shape, slot.field.shape()); });
    return {slots_.emplace_back(Slot{Field(lattice_, shape), false}), shape};
  }

 private:
  static bool supersedes(const FieldShape& fresh, const FieldShape& old) {
    const auto differ = [](int a, int b) { return a > 1 && b > 1 && a != b; };
    return differ(fresh.sources, old.sources) ||
           (holds_quarks(fresh) && holds_quarks(old) && differ(fresh.ls, old.ls));
  }

  Lattice& lattice_;
  std::list<Slot> slots_;
};

}  // namespace ql
