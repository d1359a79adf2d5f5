// The end of a sum over the lattice, and the coefficients that are made from it.
//
// A kernel adds up the lanes of each group of threads in registers, and leaves one term for each. Blocks of
// threads then join those terms, a few thousand at a time, until one is left.
#include "arch/gpu/lists.hpp"
#include "kernels/blas/quotient.hpp"

namespace ql::arch::QL_TARGET {
namespace {

constexpr int terms_per_thread = 16, terms_per_block = terms_per_thread * vendor::threads_per_block;

/// One round of joining. It takes every `gap`th term of each sum, of which there are `count`.
struct Round {
  abi::Totals totals;
  std::int64_t gap, count;
};

using Term = Pair<double>;

/// Joins one block's share of the terms into the first of them, or into the total if that is all of them.
inline QL_INLINE void join_at(const Round& round, std::int64_t sum, int share, void* room) {
  const abi::Totals& args = round.totals;
  const auto joined = [&](Term a, Term b) QL_LAMBDA {
    return args.joining == abi::Joining::sum ? Term{a.re + b.re, a.im + b.im}
                                             : Term{fmax(a.re, b.re), fmax(a.im, b.im)};
  };
  Term* const terms = reinterpret_cast<Term*>(args.terms) + sum * args.terms_per_sum;
  const std::int64_t first = std::int64_t{share} * terms_per_block + vendor::thread_in_block();
  const auto for_each_own = [&](const auto& visit) QL_LAMBDA {
    QL_UNROLL for (std::int64_t i = 0; i < terms_per_block;
                   i += vendor::threads_per_block) if (first + i < round.count)
        visit(terms[(first + i) * round.gap]);
  };
  Term total{};
  for_each_own([&](Term term) QL_LAMBDA { total = joined(total, term); });
  for_each_own([](Term& term) QL_LAMBDA { term = {}; });
  QL_UNROLL for (int gap = threads_per_group / 2; gap > 0; gap /= 2) total =
      joined(total, {Thread::of_partner(total.re, gap), Thread::of_partner(total.im, gap)});

  Term* const of_groups = static_cast<Term*>(room);
  if (Thread::lane() == 0) of_groups[Thread::group_in_block()] = total;
  Thread::wait_for_block();
  if (vendor::thread_in_block() != 0) return;
  for (int group = 1; group < groups_per_block; ++group) total = joined(total, of_groups[group]);
  if (round.count > terms_per_block) {
    terms[first * round.gap] = total;
  } else {
    reinterpret_cast<Term*>(args.out)[sum] = reinterpret_cast<Term*>(args.out_on_cpu)[sum] = total;
  }
}

struct QueuedQuotients {
  abi::Quotients args;
  Lists<1> numerators;
};

inline QL_INLINE void divide_at(const QueuedQuotients& queued, std::int64_t source, int /*item*/) {
  if (Thread::lane() != 0) return;
  abi::Quotients args = queued.args;
  args.numerators = queued.numerators.at<double>(0);
  divide(args, source);
  reinterpret_cast<Term*>(args.out_on_cpu)[source] = {args.out[2 * source], args.out[2 * source + 1]};
}

}  // namespace

void queue_totals(const abi::Totals& args, abi::Range sums) {
  Queue queue;
  for (Round round{args, 1, args.terms_per_sum};;) {
    const std::int64_t shares = (round.count - 1) / terms_per_block + 1;
    launch_blocks<join_at>(queue, round, {sums, static_cast<int>(shares)}, {groups_per_block * sizeof(Term)});
    if (shares == 1) return;
    round = {args, round.gap * terms_per_block, shares};
  }
}

void queue_quotients(const abi::Quotients& args, abi::Range sources) {
  Queue queue;
  launch<divide_at>(queue, QueuedQuotients{args, {queue, {bytes_of(args.numerators, 2 * sources.end)}}},
                    sources);
}

}  // namespace ql::arch::QL_TARGET
