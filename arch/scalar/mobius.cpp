// The reference domain-wall operator. Its inverse in s is a geometric series of S itself.
#include "kernels/abi/mobius.hpp"
#include "arch/cpu/target.hpp"
#include "arch/scalar/hopping_term.hpp"

namespace ql::arch::scalar {
namespace {

void add(Spinor& sum, double factor, const Spinor& psi) {
  for (int spin = 0; spin < abi::spins; ++spin)
    for (int c = 0; c < colours; ++c) sum[spin][c] += factor * psi[spin][c];
}

/// One chirality of S^power psi at s, for a power below the depth. slice(s) gives psi.
template <class Slice>
Spinor shifted(const abi::FifthHop& hop, int chirality, int power, int s, const Slice& slice) {
  const int from = hop.upper_rises == (chirality == 0) ? s - power : s + power;
  const double factor = from < 0 || from >= hop.depth ? -hop.mass[chirality] : 1;
  const Spinor psi = slice((from + hop.depth) % hop.depth);
  Spinor result{};
  for (int spin = 2 * chirality; spin < 2 * chirality + 2; ++spin)
    for (int c = 0; c < colours; ++c) result[spin][c] = factor * psi[spin][c];
  return result;
}

/// A term times the slices that start at this block, at s. Since S^depth = -mass, it is a polynomial of lower
/// degree.
template <class Stored>
Spinor term_at(const abi::FifthHop& hop, const abi::FifthTerm& term, const void* field, std::int64_t first,
               int s) {
  const auto slice = [&](int other) { return read_spinor<Stored>(field, first + other); };
  double power = 1;
  for (int k = 1; k < hop.depth; ++k) power *= term.ratio;
  Spinor sum{};
  for (int chirality = 0; chirality < 2; ++chirality) {
    const double mass = hop.mass[chirality];
    const double norm = 1 + mass * power * term.ratio;
    add(sum, (term.factor.diagonal - mass * term.factor.hop * power) / norm,
        shifted(hop, chirality, 0, s, slice));
    double weight = (term.factor.diagonal * term.ratio + term.factor.hop) / norm;
    for (int k = 1; k < hop.depth && weight != 0; ++k, weight *= term.ratio)
      add(sum, weight, shifted(hop, chirality, k, s, slice));
  }
  return sum;
}

/// (1 + weight S) times a field, at the block with this index.
template <class Stored>
Spinor mixed_at(const abi::FifthHop& hop, double weight, const void* field, std::int64_t index) {
  if (weight == 0) return read_spinor<Stored>(field, index);
  const int s = static_cast<int>(index % hop.depth);
  return term_at<Stored>(hop, {{1, weight}, 0}, field, index - s, s);
}

template <class Stored>
void hop_sweep(const abi::MobiusDslash& args, abi::Range steps) {
  const abi::WilsonDslash& hop = args.wilson;
  const abi::FifthTerms& terms = args.terms;
  const int depth = terms.s.depth;
  const auto input = [&](std::int64_t index) { return mixed_at<Stored>(terms.s, terms.on_in, hop.in, index); };
  for (std::int64_t step = steps.begin; step < steps.end; ++step) {
    const std::int64_t site = hop.table.vectors[step];
    for (int first = 0; first < hop.blocks; first += depth) {
      if (has_converged(hop.converged, first / depth)) continue;
      for (int s = 0; s < depth; ++s)
        write<Arithmetic<Stored>>(args.scratch.slots, s, hop_at<Stored>(hop, step, first + s, input));
      for (int s = 0; s < depth; ++s) {
        const std::int64_t index = site * hop.blocks + first + s;
        Spinor result = term_at<Arithmetic<Stored>>(terms.s, terms.on_dslash, args.scratch.slots, 0, s);
        if (hop.x != nullptr) add(result, 1, term_at<Stored>(terms.s, terms.on_x, hop.x, index - s, s));
        write<Stored>(hop.out, index, result);
      }
    }
    run_blas_at<Stored>(hop.then, site);
  }
}

template <class Stored>
void site_sweep(const abi::MobiusSite& args, abi::Range sites) {
  const int depth = args.s.depth;
  for (std::int64_t row = sites.begin * args.sources; row < sites.end * args.sources; ++row) {
    for (int s = 0; s < depth; ++s)
      write<Arithmetic<Stored>>(args.scratch.slots, s, read_spinor<Stored>(args.in, row * depth + s));
    for (int s = 0; s < depth; ++s)
      write<Stored>(args.out, row * depth + s,
                    term_at<Arithmetic<Stored>>(args.s, args.term, args.scratch.slots, 0, s));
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
    .hop = {hop_sweep<double>, hop_sweep<float>, hop_sweep<Fixed>},
    .site = {site_sweep<double>, site_sweep<float>, site_sweep<Fixed>},
    .pack = {pack<double>, pack<float>, pack<Fixed>},
};

}  // namespace ql::arch::scalar
