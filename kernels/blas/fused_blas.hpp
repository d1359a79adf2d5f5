// Fused linear algebra. Any list of updates and inner products is run on one vector while it is in the
// first-level cache, so each field crosses the memory bus once, however the list uses it.
#pragma once

#include "kernels/abi/blas.hpp"
#include "kernels/simd/storage.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE bool has_converged(abi::ConvergedSources converged, int source) {
  return converged != 0 && source < abi::max_masked_sources && (converged >> source & 1) != 0;
}

/// Returns `count` numbers of an update's block, from number `first` on.
template <class F, int n, int count, class C = typename F::C>
inline QL_INLINE Values<C, count> sum_of_terms(const abi::Update& update, const double* coefficients,
                                               int source, std::int64_t block, int first) {
  Values<C, count> sum;
  QL_UNROLL for (C& component : sum.at) component = C::splat(0);
  for (int i = 0; i < update.terms; ++i) {
    const double* parts = coefficients + 2 * (update.term[i].first + source);
    if (Threaded<C> && update.term[i].on_device != nullptr) parts = update.term[i].on_device + 2 * source;
    if (parts[0] == 0 && parts[1] == 0) continue;
    const auto term = Blocks<F, n>::view(update.term[i].field, block);
    const C coefficient = scaled(term.scale(), C::splat(parts[0], parts[1]));
    const auto x = term.unscaled(first);
    if (parts[1] == 0) {
      QL_UNROLL for (int k = 0; k < count; ++k) sum[k] = real_madd(coefficient, x[k], sum[k]);
    } else {
      QL_UNROLL for (int k = 0; k < count; ++k) sum[k] = madd(coefficient, x[k], sum[k]);
    }
  }
  return sum;
}

template <class F, int n>
inline QL_INLINE void update_block(const abi::Update& update, const double* coefficients, int source,
                                   std::int64_t block) {
  if constexpr (FewRegisters<typename F::C> && n == abi::spinor_size) {
    write_by_chirality<F>(update.out, block, false, [&](int chirality) QL_LAMBDA {
      return sum_of_terms<F, n, n / 2>(update, coefficients, source, block, chirality * n / 2);
    });
  } else {
    Blocks<F, n>::write(update.out, block, sum_of_terms<F, n, n>(update, coefficients, source, block, 0));
  }
}

template <class F, int n, class C = typename F::C>
inline QL_INLINE C block_product(const abi::Product& product, std::int64_t block) {
  const auto left = Blocks<F, n>::view(product.left, block);
  const auto right = Blocks<F, n>::view(product.right, block);
  const auto a = left.unscaled();
  const auto b = right.unscaled();
  // Several chains of multiply-adds hide their latency.
  constexpr int chains = n < abi::spins ? n : abi::spins;
  C sum[chains];
  QL_UNROLL for (int k = 0; k < n; ++k) {
    C& chain = sum[k % chains];
    chain = k < chains ? conj_mul(a[k], b[k]) : conj_madd(a[k], b[k], chain);
  }
  QL_UNROLL for (int gap = 1; gap < chains; gap *= 2) QL_UNROLL for (int k = 0; k + gap < chains; k += 2 * gap)
      sum[k] = sum[k] + sum[k + gap];
  return scaled(left.scale(), scaled(right.scale(), sum[0]));
}

/// Runs the list on one of a vector's blocks, which have n numbers.
template <class F, int n = abi::spinor_size>
QL_CPU_NOINLINE void run_on_block(const abi::FusedBlas& blas, std::int64_t vector, int source,
                                  std::int64_t block) {
  for (int i = 0; i < blas.update_count; ++i)
    update_block<F, n>(blas.updates[i], blas.coefficients, source, block);
  for (int i = 0; i < blas.product_count; ++i)
    add_to_sum(blas.sums, vector, source * blas.product_count + i, block_product<F, n>(blas.products[i], block),
               block - (vector * blas.sources + source) * blas.ls);
}

/// The distinct fields that a sweep reads or writes block by block.
class Operands {
 public:
  static constexpr int capacity = 8;

  void add(const void* field) {
    for (int i = 0; i < count_; ++i)
      if (fields_[i] == field) return;
    if (field != nullptr && count_ < capacity) fields_[count_++] = field;
  }

  void add(const abi::FusedBlas& blas) {
    for (int i = 0; i < blas.update_count; ++i) {
      add(blas.updates[i].out);
      for (int j = 0; j < blas.updates[i].terms; ++j) add(blas.updates[i].term[j].field);
    }
    for (int i = 0; i < blas.product_count; ++i) {
      add(blas.products[i].left);
      add(blas.products[i].right);
    }
  }

  void remove(const void* field) {
    for (int i = 0; i < count_; ++i)
      if (fields_[i] == field) fields_[i] = fields_[--count_];
  }

  QL_DEVICE const void* const* begin() const { return fields_; }
  QL_DEVICE const void* const* end() const { return fields_ + count_; }

 private:
  const void* fields_[capacity] = {};
  int count_ = 0;
};

template <class F>
void run_by_block(const abi::FusedBlas& blas, abi::Range vectors) {
  const auto run = blas.components == 1              ? run_on_block<F, 1>
                   : blas.components == abi::colours ? run_on_block<F, abi::colours>
                                                     : run_on_block<F>;
  std::int64_t block = vectors.begin * blas.sources * blas.ls;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int source = 0; source < blas.sources; ++source)
      for (int s = 0; s < blas.ls; ++s, ++block)
        if (!has_converged(blas.converged, source)) run(blas, vector, source, block);
}

template <class F>
void run_blas(const abi::FusedBlas& blas, abi::Range vectors) {
  // Reading the list takes as long as the arithmetic on one colour vector. Where nothing tells the vectors
  // apart, four are taken as one spinor.
  constexpr int n = abi::spins;
  const abi::Range fours{(vectors.begin + n - 1) / n, vectors.end / n};
  if (!F::is_floating || blas.components != abi::colours || blas.sources * blas.ls != 1 ||
      blas.product_count != 0 || fours.begin >= fours.end)
    return run_by_block<F>(blas, vectors);
  run_by_block<F>(blas, {vectors.begin, fours.begin * n});
  for (std::int64_t four = fours.begin; four < fours.end; ++four) run_on_block<F>(blas, 0, 0, four);
  run_by_block<F>(blas, {fours.end * n, vectors.end});
}

}  // namespace
}  // namespace ql::kernels
