// The reference Wilson operator.
#include "arch/cpu/target.hpp"
#include "arch/scalar/hopping_term.hpp"

namespace ql::arch::scalar {
namespace {

template <class Stored>
void diagonal_term(const abi::WilsonDiagonal& args, abi::Range sites) {
  for (std::int64_t index = sites.begin * args.blocks; index < sites.end * args.blocks; ++index) {
    Spinor result{};
    add_diagonal_term<Stored>(result, args.term, index / args.blocks, read_spinor<Stored>(args.in, index));
    write<Stored>(args.out, index, result);
  }
}

}  // namespace

constinit const abi::WilsonKernels wilson{
    .dslash = {sweep<double, plain_hopping_term_at<double>>, sweep<float, plain_hopping_term_at<float>>,
               sweep<Fixed, plain_hopping_term_at<Fixed>>},
    .fused = {},
    .substitute = {},
    .diagonal = {diagonal_term<double>, diagonal_term<float>, diagonal_term<Fixed>},
    .pack = {plain_pack<double>, plain_pack<float>, plain_pack<Fixed>},
};

}  // namespace ql::arch::scalar
