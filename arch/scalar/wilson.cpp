// The reference Wilson operator.
#include "arch/cpu/target.hpp"
#include "arch/scalar/hopping_term.hpp"

namespace ql::arch::scalar {
namespace {

template <class Stored>
Spinor plain_hopping_term_at(const abi::WilsonStencil& args, std::int64_t step, int block) {
  return hopping_term_at<Stored>(args, step, block,
                                 [&](std::int64_t index) { return read_spinor<Stored>(args.in, index); });
}

template <class Stored>
void diagonal_term(const abi::WilsonDiagonal& args, abi::Range sites) {
  for (std::int64_t index = sites.begin * args.blocks; index < sites.end * args.blocks; ++index) {
    Spinor result{};
    add_diagonal_term<Stored>(result, args.term, index / args.blocks, read_spinor<Stored>(args.in, index));
    write<Stored>(args.out, index, result);
  }
}

template <class Stored>
void pack(const abi::Pack& args, abi::Range records) {
  pack_halves<Stored>(args, records,
                      [&](std::int64_t index) { return read_spinor<Stored>(args.field, index); });
}

}  // namespace

constinit const abi::WilsonKernels wilson{
    .dslash = {sweep<double, plain_hopping_term_at<double>>, sweep<float, plain_hopping_term_at<float>>,
               sweep<Fixed, plain_hopping_term_at<Fixed>>},
    .fused = {},
    .substitute = {},
    .diagonal = {diagonal_term<double>, diagonal_term<float>, diagonal_term<Fixed>},
    .pack = {pack<double>, pack<float>, pack<Fixed>},
};

}  // namespace ql::arch::scalar
