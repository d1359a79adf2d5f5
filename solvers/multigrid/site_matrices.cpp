#include "solvers/multigrid/site_matrices.hpp"

namespace ql {
namespace {

abi::SiteMatrices matrices_of(FieldView field, int first_column = 0) {
  const auto site_step = static_cast<std::int64_t>(field.vector_bytes() / sizeof(float));
  const std::int64_t column_step = site_step / field.shape().sources;
  return {const_cast<std::byte*>(field.data()) + first_column * column_step * sizeof(float), site_step,
          column_step, field.lanes(), field.lattice().backend().interleaved};
}

/// The index of a field's spare vector, or -1 if it has none.
std::int64_t spare_of(FieldView field) {
  const std::int64_t last = field.vectors_per_parity() - 1;
  for (const Sites parity : parities)
    if (field.shape().sites != opposite(parity) && field.tiling().is_spare(parity, last))
      return field.shape().sites == Sites::all && parity == Sites::odd ? field.vectors() - 1 : last;
  return -1;
}

const abi::SiteMatrixKernels& kernels_for(FieldView field) { return field.lattice().backend().sites->matrices; }

template <class Arguments>
void run_items(const Lattice& lattice, void (*kernel)(const Arguments&, Range), const Arguments& args,
               Range items) {
  lattice.team().for_each_part([&](int part) {
    const Range own = lattice.team().share(items.end - items.begin, part);
    kernel(args, {items.begin + own.begin, items.begin + own.end});
  });
}

/// Gives each item scratch for so many numbers. The items of a CPU's thread take turns with the same.
template <class Arguments>
void run_with_scratch(const Lattice& lattice, void (*kernel)(const Arguments&, Range), const Arguments& args,
                      std::int64_t items, std::int64_t numbers) {
  const bool all_at_once = lattice.device() != nullptr;
  const Buffer scratch =
      lattice.allocate(sizeof(Complex) * numbers * (all_at_once ? items : lattice.team().parts()));
  lattice.team().for_each_part([&](int part) {
    Arguments own = args;
    own.scratch = {scratch.as<Complex>() + part * numbers, all_at_once ? numbers : 0};
    kernel(own, lattice.team().share(items, part));
  });
}

/// Brings the numbers that a kernel has left to the CPU.
template <class Number>
std::vector<Number> fetched(const Lattice& lattice, const Buffer& buffer) {
  std::vector<Number> numbers(buffer.bytes() / sizeof(Number));
  lattice.backend().memory->copy(numbers.data(), buffer.data(), buffer.bytes());
  lattice.backend().memory->fence();
  return numbers;
}

}  // namespace

void place(Columns<FieldSpan> out, const std::optional<Columns<FieldView>>& in, const Placing& how) {
  const Lattice& lattice = out.field.lattice();
  const Buffer shifts = how.shifts.empty() ? Buffer() : lattice.copy_of(how.shifts);
  const abi::PlaceMatrices args{.out = matrices_of(out.field, out.first),
                                .in = in ? matrices_of(in->field, in->first) : abi::SiteMatrices{},
                                .rows = how.rows,
                                .columns = how.rows,
                                .half = how.rows / 2,
                                .adjoint = how.adjoint,
                                .scales = {how.scale, how.scale * how.between_chiralities},
                                .added = {how.added.real(), how.added.imag()},
                                .first_columns = shifts.as<std::int32_t>(),
                                .spare = spare_of(out.field)};
  const Range sites = how.only_site ? Range{*how.only_site, *how.only_site + 1} : Range{0, out.field.vectors()};
  run_items(lattice, kernels_for(out.field).place, args, {sites.begin * how.rows, sites.end * how.rows});
}

void invert_at_sites(FieldSpan squares) {
  const int rows = squares.shape().sources;
  run_with_scratch(squares.lattice(), kernels_for(squares).invert,
                   {matrices_of(squares), rows, spare_of(squares), {}}, squares.vectors(),
                   std::int64_t{rows} * (rows + 1));
}

double factorise_grams(FieldSpan gram, FieldSpan weights, const GramPass& pass) {
  const Lattice& lattice = gram.lattice();
  const int n = gram.shape().sources;
  const std::int64_t items = gram.vectors() * pass.chiralities;
  const Buffer defects = lattice.allocate(items * sizeof(double));
  run_with_scratch(lattice, kernels_for(gram).factorise_grams,
                   {matrices_of(gram),
                    matrices_of(weights),
                    n,
                    pass.chiralities,
                    pass.defect_limit,
                    pass.shift,
                    pass.starts,
                    defects.as<double>(),
                    spare_of(gram),
                    {}},
                   items, std::int64_t{n} * (n + 1));
  return lattice.comm().maximum_of(std::ranges::max(fetched<double>(lattice, defects)));
}

void orthonormalise_members(FieldSpan basis, FieldSpan adjoints, FieldView vectors,
                            std::span<const std::int32_t> members) {
  const Lattice& lattice = basis.lattice();
  const int n = vectors.shape().sources;
  const int chiralities = basis.shape().sources / n;
  const auto member_count = static_cast<int>(std::ssize(members) / adjoints.vectors());
  const Buffer list = lattice.copy_of(members);
  run_with_scratch(lattice, kernels_for(basis).orthonormalise_members,
                   {matrices_of(vectors),
                    matrices_of(basis),
                    matrices_of(adjoints),
                    list.as<std::int32_t>(),
                    member_count,
                    n,
                    chiralities,
                    spare_of(adjoints),
                    {}},
                   adjoints.vectors() * chiralities, std::int64_t{member_count} * n * n);
}

Eigen::MatrixXcd summed_gram(FieldView matrices, int rows) {
  constexpr std::int64_t sites_per_item = 8;
  const Lattice& lattice = matrices.lattice();
  const int n = matrices.shape().sources;
  ensure(n <= abi::most_mixed_blocks, "a row of a coarse field fits in a kernel's memory");
  const std::int64_t items = (matrices.vectors() - 1) / sites_per_item + 1;
  const Buffer sums = lattice.allocate(items * n * n * sizeof(Complex));
  run_items(lattice, kernels_for(matrices).sum_grams,
            {matrices_of(matrices), rows, n, matrices.vectors(), sites_per_item, sums.data()}, {0, items});
  const std::vector<Complex> parts = fetched<Complex>(lattice, sums);
  Eigen::MatrixXcd gram = Eigen::MatrixXcd::Zero(n, n);
  for (std::int64_t item = 0; item < items; ++item) gram += Eigen::MatrixXcd::Map(&parts[item * n * n], n, n);
  lattice.comm().sum(std::span(reinterpret_cast<double*>(gram.data()), 2 * gram.size()));
  return gram;
}

void mix_blocks(FieldSpan blocks, int rows, const Eigen::MatrixXcd& matrix,
                const std::optional<FieldView>& phases) {
  const Lattice& lattice = blocks.lattice();
  const auto count = static_cast<int>(matrix.rows());
  ensure(count <= abi::most_mixed_blocks, "a row of a coarse field fits in a kernel's memory");
  const int width = blocks.shape().sources / count;
  const Eigen::MatrixXcd by_rows = matrix.transpose();
  const Buffer entries = lattice.copy_of(std::span(by_rows.data(), by_rows.size()));
  run_items(lattice, kernels_for(blocks).mix_blocks,
            {matrices_of(blocks), phases ? matrices_of(*phases) : abi::SiteMatrices{}, rows, count, width,
             entries.data()},
            {0, blocks.vectors() * width});
}

}  // namespace ql
