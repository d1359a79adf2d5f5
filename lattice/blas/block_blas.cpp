#include "lattice/blas/block_blas.hpp"

#include "lattice/blas/reduction.hpp"

namespace ql {

void BlockBlas::admit(FieldView field) {
  if (!like_) like_ = field;
  const FieldShape& shape = field.shape();
  ensure(shape == like_->shape() && holds_quarks(shape) && shape.sources <= abi::max_mixed &&
             shape.precision != Precision::i16,
         "sources are mixed in a few floating-point quark fields of one shape");
}

BlockBlas& BlockBlas::set(FieldSpan out, const std::optional<FieldView>& base, FieldView in,
                          const SourceMatrix& matrix) {
  for (const FieldView field : {FieldView(out), base.value_or(in), in}) admit(field);
  ensure(matrix.rows() == in.shape().sources && matrix.cols() == matrix.rows(),
         "a matrix has a row and a column for each source");
  if (in.shape().precision == Precision::f64) {
    matrices_.emplace_back(std::in_place_type<Eigen::MatrixXcd>, matrix);
  } else {
    matrices_.emplace_back(std::in_place_type<Eigen::MatrixXcf>, matrix.cast<std::complex<float>>());
  }
  mixes_.push_back({out.data(), base ? base->data() : nullptr, in.data(), nullptr});
  return *this;
}

void BlockBlas::run() {
  if (like_) sweep(*like_, {});
}

SourceMatrix BlockBlas::gram(FieldView left, FieldView right) {
  admit(left);
  admit(right);
  const int sources = left.shape().sources;
  const SourceMatrix sums =
      SourceMatrix::Map(sweep(left, {left.data(), right.data()}).data(), sources, sources);
  return left.data() == right.data() ? SourceMatrix(sums.selfadjointView<Eigen::Upper>()) : sums;
}

std::vector<std::complex<double>> BlockBlas::sweep(FieldView like, const abi::Product& gram) {
  const FieldShape& shape = like.shape();
  for (std::size_t i = 0; i < mixes_.size(); ++i)
    std::visit([&](const auto& matrix) { mixes_[i].matrix = matrix.data(); }, matrices_[i]);
  const Reduction reduction(like, gram.left != nullptr ? shape.sources * shape.sources : 0,
                            Reduction::Kind::usual, Reduction::Terms::of_slices);
  const auto kernel = like.lattice().backend().blas->run_block[index_of(shape.precision)];
  for_each_range(like, [&](int part, Range vectors) {
    kernel({shape.components, shape.sources, shape.ls, static_cast<int>(mixes_.size()), mixes_.data(), gram,
            reduction.sums(part)},
           vectors);
  });
  return reduction.finish();
}

}  // namespace ql
