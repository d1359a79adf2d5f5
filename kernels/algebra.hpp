// Fused linear algebra. Any list of updates and inner products is run on one vector while it is in the
// first-level cache, so each field crosses the memory bus once, however the list uses it.
#pragma once

#include "kernels/abi.hpp"
#include "kernels/storage.hpp"

namespace ql::kernels {
namespace {

inline QL_INLINE bool is_idle(abi::Idle idle, int source) {
  return idle != 0 && source < abi::max_idle && (idle >> source & 1) != 0;
}

template <class F, class C = typename F::C>
inline QL_INLINE void update_block(const abi::Update& update, int source, std::int64_t block) {
  Spinor<C> sum;
  QL_UNROLL for (C& component : sum.at) component = C::splat(0);
  for (int i = 0; i < update.terms; ++i) {
    const double* const parts = update.term[i].coefficients + 2 * source;
    if (parts[0] == 0 && parts[1] == 0) continue;
    const auto term = Spinors<F>::view(update.term[i].field, block);
    const C coefficient = scaled(term.scale(), C::splat(parts[0], parts[1]));
    const auto x = term.unscaled();
    if (parts[1] == 0) {
      QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) sum[k] = real_madd(coefficient, x[k], sum[k]);
    } else {
      QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) sum[k] = madd(coefficient, x[k], sum[k]);
    }
  }
  Spinors<F>::write(update.out, block, sum);
}

template <class F, class C = typename F::C>
inline QL_INLINE C block_product(const abi::Product& product, std::int64_t block) {
  const auto left = Spinors<F>::view(product.left, block);
  const auto right = Spinors<F>::view(product.right, block);
  const auto a = left.unscaled();
  const auto b = right.unscaled();
  // One chain of multiply-adds per spin hides their latency.
  C sum[abi::spins];
  QL_UNROLL for (int k = 0; k < abi::spinor_size; ++k) {
    C& chain = sum[k % abi::spins];
    chain = k < abi::spins ? conj_mul(a[k], b[k]) : conj_madd(a[k], b[k], chain);
  }
  return scaled(left.scale(), scaled(right.scale(), (sum[0] + sum[1]) + (sum[2] + sum[3])));
}

/// Runs the algebra on one of a vector's blocks.
template <class F>
QL_NOINLINE void run_on_block(const abi::Algebra& algebra, std::int64_t vector, int source,
                              std::int64_t block) {
  for (int i = 0; i < algebra.update_count; ++i) update_block<F>(algebra.updates[i], source, block);
  for (int i = 0; i < algebra.product_count; ++i)
    add_to_sum(algebra.sums, vector, source * algebra.product_count + i,
               block_product<F>(algebra.products[i], block));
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

  void add(const abi::Algebra& algebra) {
    for (int i = 0; i < algebra.update_count; ++i) {
      add(algebra.updates[i].out);
      for (int j = 0; j < algebra.updates[i].terms; ++j) add(algebra.updates[i].term[j].field);
    }
    for (int i = 0; i < algebra.product_count; ++i) {
      add(algebra.products[i].left);
      add(algebra.products[i].right);
    }
  }

  void remove(const void* field) {
    for (int i = 0; i < count_; ++i)
      if (fields_[i] == field) fields_[i] = fields_[--count_];
  }

  const void* const* begin() const { return fields_; }
  const void* const* end() const { return fields_ + count_; }

 private:
  const void* fields_[capacity] = {};
  int count_ = 0;
};

template <class F>
void run_algebra(const abi::Algebra& algebra, abi::Range vectors) {
  std::int64_t block = vectors.begin * algebra.sources * algebra.depth;
  for (std::int64_t vector = vectors.begin; vector < vectors.end; ++vector)
    for (int source = 0; source < algebra.sources; ++source)
      for (int s = 0; s < algebra.depth; ++s, ++block)
        if (!is_idle(algebra.idle, source)) run_on_block<F>(algebra, vector, source, block);
}

}  // namespace
}  // namespace ql::kernels
