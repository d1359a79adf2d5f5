#include "operators/dirac_operator.hpp"

namespace ql {

double schur_bytes(const DiracOperator& dirac, const FieldShape& shape) {
  return dirac.cost(Kernel::schur, shape.in(Precision::f32)).bytes * shape.sources *
         static_cast<double>(volume(dirac.lattice().geometry().local)) / 2;
}

Precision narrow_if_it_pays(const DiracOperator& dirac, const FieldShape& shape, double passes) {
  const Lattice& lattice = dirac.lattice();
  // The choice must not depend on the ranks or threads.
  if (lattice.settings().reproducible) return Precision::f32;
  const bool narrow =
      sixteen_bits_pay(lattice.backend(), lattice.placement(), passes * schur_bytes(dirac, shape));
  return lattice.comm().maximum_of(narrow ? 0 : 1) == 0 ? Precision::i16 : Precision::f32;
}

}  // namespace ql
