// The reference domain-wall operator. Its inverse in s is a geometric series of S itself.
#include "kernels/abi/mobius.hpp"
#include "arch/cpu/target.hpp"
#include "arch/scalar/hopping_term.hpp"

namespace ql::arch::scalar {
namespace {

/// Adds one chirality of weight S^power psi at s to the sum, for a power below Ls. slice(s) gives psi.
template <class Slice>
void add_shifted(Spinor& sum, double weight, const abi::FifthHop& hop, int chirality, int power, int s,
                 const Slice& slice) {
  const int from = hop.upper_rises == (chirality == 0) ? s - power : s + power;
  const double factor = from < 0 || from >= hop.ls ? -hop.mass[chirality] : 1;
  const Spinor psi = slice((from + hop.ls) % hop.ls);
  for (int spin = 2 * chirality; spin < 2 * chirality + 2; ++spin)
    for (int c = 0; c < colours; ++c) sum[spin][c] += weight * (factor * psi[spin][c]);
}

/// Applies a term to the Ls slices that start at block `first`, and returns slice s of the result. Since S^Ls =
/// -mass, the term is a polynomial in S of degree below Ls.
template <class Stored>
Spinor term_at(const abi::FifthHop& hop, const abi::FifthTerm& term, const void* field, std::int64_t first,
               int s) {
  const auto slice = [&](int other) { return read_spinor<Stored>(field, first + other); };
  double power = 1;
  for (int k = 1; k < hop.ls; ++k) power *= term.ratio;
  Spinor sum{};
  for (int chirality = 0; chirality < 2; ++chirality) {
    const double mass = hop.mass[chirality];
    const double norm = 1 + mass * power * term.ratio;
    add_shifted(sum, (term.factor.diagonal - mass * term.factor.hop * power) / norm, hop, chirality, 0, s,
                slice);
    double weight = (term.factor.diagonal * term.ratio + term.factor.hop) / norm;
    for (int k = 1; k < hop.ls && weight != 0; ++k, weight *= term.ratio)
      add_shifted(sum, weight, hop, chirality, k, s, slice);
  }
  return sum;
}

/// (1 + weight S) times a field, at the block with this index.
template <class Stored>
Spinor mixed_at(const abi::FifthHop& hop, double weight, const void* field, std::int64_t index) {
  if (weight == 0) return read_spinor<Stored>(field, index);
  const int s = static_cast<int>(index % hop.ls);
  return term_at<Stored>(hop, {{1, weight}, 0}, field, index - s, s);
}

template <class Stored>
void dslash_sweep(const abi::MobiusDslash& args, abi::Range steps) {
  const abi::WilsonStencil& stencil = args.stencil;
  const abi::FifthTerms& terms = args.terms;
  const int ls = terms.s.ls;
  const auto input = [&](std::int64_t index) {
    return mixed_at<Stored>(terms.s, terms.on_in, stencil.in, index);
  };
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t site = stencil.table.vectors[step];
    for (int first = 0; first < stencil.blocks; first += ls) {
      if (has_converged(stencil.converged, first / ls)) continue;
      for (int s = 0; s < ls; ++s)
        write<Arithmetic<Stored>>(args.scratch, s, hopping_term_at<Stored>(stencil, step, first + s, input));
      for (int s = 0; s < ls; ++s) {
        const std::int64_t index = site * stencil.blocks + first + s;
        Spinor result = term_at<Arithmetic<Stored>>(terms.s, terms.on_dslash, args.scratch, 0, s);
        if (args.output.x != nullptr)
          add(result, 1, term_at<Stored>(terms.s, terms.on_x, args.output.x, index - s, s));
        write<Stored>(args.output.out, index, result);
      }
    }
    run_blas_at<Stored>(args.output.then, site);
  }
}

template <class Stored>
void diagonal_sweep(const abi::MobiusDiagonal& args, abi::Range sites) {
  const int ls = args.s.ls;
  for (std::int64_t row = sites.begin * args.sources; row < sites.end * args.sources; ++row) {
    for (int s = 0; s < ls; ++s)
      write<Arithmetic<Stored>>(args.scratch, s, read_spinor<Stored>(args.in, row * ls + s));
    for (int s = 0; s < ls; ++s)
      write<Stored>(args.out, row * ls + s, term_at<Arithmetic<Stored>>(args.s, args.term, args.scratch, 0, s));
  }
}

template <class Stored>
void pack(const abi::MobiusPack& args, abi::Range records) {
  pack_halves<Stored>(args.face, records, [&](std::int64_t index) {
    return mixed_at<Stored>(args.s, args.on_in, args.face.field, index);
  });
}

}  // namespace

constinit const abi::MobiusKernels mobius{
    .dslash = {dslash_sweep<double>, dslash_sweep<float>, dslash_sweep<Fixed>},
    .diagonal = {diagonal_sweep<double>, diagonal_sweep<float>, diagonal_sweep<Fixed>},
    .pack = {pack<double>, pack<float>, pack<Fixed>},
    .scratch_bytes =
        [](const abi::FifthTerms& terms, abi::Precision /*precision*/) {
          return sizeof(double) * 2 * abi::spinor_size * terms.s.ls;
        },
};

}  // namespace ql::arch::scalar
