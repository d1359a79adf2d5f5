// The small dense matrices of a multigrid set-up. Each function takes one item, as abi/site_matrices.hpp says.
#pragma once

#include "kernels/abi/site_matrices.hpp"
#include "kernels/sites/number.hpp"

namespace ql::kernels {
namespace {

/// One column of a coarse field. Its rows run along the lanes.
class StoredColumn {
 public:
  QL_INLINE StoredColumn(const abi::SiteMatrices& field, std::int64_t site, std::int64_t column)
      : first_(static_cast<float*>(field.data) + site * field.site_step + column * field.column_step),
        doubled_(field.interleaved ? ~0 : -field.lanes),
        imaginary_(field.interleaved ? 1 : field.lanes) {}

  QL_INLINE Number operator[](int row) const { return {at(row)[0], at(row)[imaginary_]}; }
  QL_INLINE void set(int row, Number value) const {
    at(row)[0] = static_cast<float>(value.re);
    at(row)[imaginary_] = static_cast<float>(value.im);
  }

 private:
  QL_INLINE float* at(int row) const { return first_ + row + (row & doubled_); }

  float* first_;
  /// The bits of a row's number that count two floats each.
  int doubled_, imaginary_;
};

/// An item's scratch, as a matrix whose columns have this length.
struct ScratchMatrix {
  QL_INLINE ScratchMatrix(const abi::ItemScratch& scratch, std::int64_t item, int column_length)
      : first(static_cast<Number*>(scratch.numbers) + item * scratch.step), length(column_length) {}

  QL_INLINE Number* operator[](std::ptrdiff_t column) const { return first + column * length; }

  Number* first;
  int length;
};

/// y += a x
inline QL_INLINE void add_multiple(Number* y, Number a, const Number* x, int n) {
  for (int i = 0; i < n; ++i) y[i] = y[i] + a * x[i];
}

inline QL_INLINE Number inner_product(const Number* x, const Number* y, int n) {
  Number sum;
  for (int i = 0; i < n; ++i) sum = sum + conj(x[i]) * y[i];
  return sum;
}

inline QL_INLINE void swap_columns(Number* x, Number* y, int n) {
  for (int i = 0; i < n; ++i) {
    const Number kept = x[i];
    x[i] = y[i];
    y[i] = kept;
  }
}

inline QL_INLINE void place_matrices(const abi::PlaceMatrices& args, std::int64_t item) {
  const std::int64_t site = item / args.columns;
  const auto j = static_cast<int>(item % args.columns);
  if (site == args.spare) return;
  const StoredColumn out(args.out, site, j + (args.first_columns != nullptr ? args.first_columns[site] : 0));
  for (int i = 0; i < args.rows; ++i) {
    Number entry;
    if (args.in.data != nullptr)
      entry = args.adjoint ? conj(StoredColumn(args.in, site, i)[j]) : StoredColumn(args.in, site, j)[i];
    entry = entry * args.scales[(i < args.half) == (j < args.half) ? 0 : 1];
    if (i == j) entry = entry + (j < args.half ? number_at(args.added) : conj(number_at(args.added)));
    out.set(i, entry);
  }
}

/// Gauss and Jordan's elimination, by columns. Each exchange of two columns is undone on the rows of the
/// result.
inline QL_INLINE void invert_matrices(const abi::InvertMatrices& args, std::int64_t site) {
  if (site == args.spare) return;
  const int n = args.rows;
  const ScratchMatrix a(args.scratch, site, n);
  Number* const exchanges = a[n];
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i) a[j][i] = StoredColumn(args.matrices, site, j)[i];
  for (int k = 0; k < n; ++k) {
    int pivot = k;
    for (int j = k + 1; j < n; ++j)
      if (squared(a[j][k]) > squared(a[pivot][k])) pivot = j;
    exchanges[k].re = pivot;
    swap_columns(a[k], a[pivot], n);
    const Number inverse = conj(a[k][k]) / squared(a[k][k]);
    a[k][k] = {1, 0};
    for (int i = 0; i < n; ++i) a[k][i] = a[k][i] * inverse;
    for (int j = 0; j < n; ++j) {
      if (j == k) continue;
      const Number factor = a[j][k] * -1.0;
      a[j][k] = {};
      add_multiple(a[j], factor, a[k], n);
    }
  }
  for (int j = 0; j < n; ++j) {
    for (int k = n - 1; k >= 0; --k) swap_columns(&a[j][k], &a[j][static_cast<int>(exchanges[k].re)], 1);
    for (int i = 0; i < n; ++i) StoredColumn(args.matrices, site, j).set(i, a[j][i]);
  }
}

/// Replaces the upper triangle of G by Cholesky's factor R.
inline QL_INLINE void factorise_upper(const ScratchMatrix& r) {
  for (int j = 0; j < r.length; ++j) {
    for (int i = 0; i < j; ++i) r[j][i] = (r[j][i] - inner_product(r[i], r[j], i)) / r[i][i].re;
    r[j][j] = {sqrt(r[j][j].re - inner_product(r[j], r[j], j).re), 0};
  }
}

inline QL_INLINE void factorise_grams(const abi::FactoriseGrams& args, std::int64_t item) {
  const std::int64_t site = item / args.chiralities;
  args.defects[item] = 0;
  if (site == args.spare) return;
  const int n = args.n;
  const int first = static_cast<int>(item % args.chiralities) * n;
  const ScratchMatrix r(args.scratch, item, n);
  double square = 0;
  for (int j = 0; j < n; ++j)
    for (int i = 0; i < n; ++i) {
      r[j][i] = StoredColumn(args.gram, site, j)[first + i];
      square += squared(r[j][i] - Number{i == j ? 1.0 : 0.0, 0});
    }
  args.defects[item] = square < HUGE_VAL ? sqrt(square) : HUGE_VAL;
  for (int j = 0; j < n && args.defects[item] > args.defect_limit; ++j)
    r[j][j].re = (1 + args.shift) * r[j][j].re + 1e-30;
  factorise_upper(r);

  Number* const column = r[n];
  const auto write_column = [&](const abi::SiteMatrices& field, int j) QL_LAMBDA {
    for (int i = 0; i < n; ++i) StoredColumn(field, site, j).set(first + i, column[i]);
  };
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < n; ++i) column[i] = {};
    for (int k = args.starts ? j : 0; k < (args.starts ? j + 1 : n); ++k)
      add_multiple(column, args.starts ? Number{1, 0} : StoredColumn(args.weights, site, j)[first + k], r[k],
                   k + 1);
    write_column(args.weights, j);
    // Back substitution gives column j of the inverse.
    for (int i = 0; i < n; ++i) column[i] = {i == j ? 1.0 : 0.0, 0};
    for (int k = j; k >= 0; --k) {
      column[k] = column[k] / r[k][k].re;
      add_multiple(column, column[k] * -1.0, r[k], k);
    }
    write_column(args.gram, j);
  }
}

/// Gram and Schmidt's method for column j. It repeats its pass until little is removed, since what remains of
/// the other columns is then only rounding error.
inline QL_INLINE void orthonormalise_column(const ScratchMatrix& a, int j) {
  constexpr int most_passes = 4;
  double kept = 0;
  for (int pass = 0; pass < most_passes && (pass < 2 || kept < 0.5); ++pass) {
    for (int k = 0; k < j; ++k) add_multiple(a[j], inner_product(a[k], a[j], a.length) * -1.0, a[k], a.length);
    kept = inner_product(a[j], a[j], a.length).re;
    const double scale = 1 / sqrt(kept);
    for (int i = 0; i < a.length; ++i) a[j][i] = a[j][i] * scale;
  }
}

inline QL_INLINE void orthonormalise_members(const abi::OrthonormaliseMembers& args, std::int64_t item) {
  const std::int64_t aggregate = item / args.chiralities;
  if (aggregate == args.spare) return;
  const int n = args.n;
  const int first = static_cast<int>(item % args.chiralities) * n;
  const std::int32_t* const members = args.members + aggregate * args.member_count;
  const ScratchMatrix tall(args.scratch, item, args.member_count * n);
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < tall.length; ++i)
      tall[j][i] = StoredColumn(args.vectors, members[i / n], j)[first + i % n];
    orthonormalise_column(tall, j);
    for (int i = 0; i < tall.length; ++i) {
      StoredColumn(args.basis, members[i / n], first + j).set(first + i % n, tall[j][i]);
      StoredColumn(args.adjoints, aggregate, i / n * n * args.chiralities + first + i % n)
          .set(first + j, conj(tall[j][i]));
    }
  }
}

inline QL_INLINE void sum_grams(const abi::SumGrams& args, std::int64_t item) {
  const int n = args.columns;
  const ScratchMatrix sums({args.sums, std::int64_t{n} * n}, item, n);
  for (int k = 0; k < n * n; ++k) sums.first[k] = {};
  Number row[abi::most_mixed_blocks];
  for (std::int64_t site = item * args.sites_per_item;
       site < (item + 1) * args.sites_per_item && site < args.sites; ++site)
    for (int i = 0; i < args.rows; ++i)
      for (int j = 0; j < n; ++j) {
        row[j] = conj(StoredColumn(args.matrices, site, j)[i]);
        add_multiple(sums[j], conj(row[j]), row, j + 1);
      }
}

inline QL_INLINE void mix_blocks(const abi::MixBlocks& args, std::int64_t item) {
  const std::int64_t site = item / args.width;
  const auto column_of = [&](int block) QL_LAMBDA {
    return StoredColumn(args.blocks, site, block * args.width + item % args.width);
  };
  Number mixed[abi::most_mixed_blocks];
  for (int i = 0; i < args.rows; ++i) {
    for (int j = 0; j < args.count; ++j) mixed[j] = {};
    for (int k = 0; k < args.count; ++k) {
      const Number phase = args.phases.data != nullptr ? StoredColumn(args.phases, site, k)[0] : Number{1, 0};
      add_multiple(mixed, conj(phase) * column_of(k)[i],
                   static_cast<const Number*>(args.matrix) + std::ptrdiff_t{k} * args.count, args.count);
    }
    for (int j = 0; j < args.count; ++j) column_of(j).set(i, mixed[j]);
  }
}

}  // namespace
}  // namespace ql::kernels
