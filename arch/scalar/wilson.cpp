// The reference Wilson operator.
#include "arch/cpu/target.hpp"
#include "arch/scalar/hopping_term.hpp"

namespace ql::arch::scalar {
namespace {

template <class Stored>
Spinor plain_hop_at(const abi::WilsonDslash& args, std::int64_t step, int block) {
  return hop_at<Stored>(args, step, block,
                        [&](std::int64_t index) { return read_spinor<Stored>(args.in, index); });
}

template <class Stored>
void diagonal_term(const abi::WilsonSite& args, abi::Range sites) {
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
    .hop = {sweep<double, plain_hop_at<double>>, sweep<float, plain_hop_at<float>>,
            sweep<Fixed, plain_hop_at<Fixed>>},
    .schur = {},
    .site = {diagonal_term<double>, diagonal_term<float>, diagonal_term<Fixed>},
    .pack = {pack<double>, pack<float>, pack<Fixed>},
};

}  // namespace ql::arch::scalar
