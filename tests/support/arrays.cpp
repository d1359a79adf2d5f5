#include "tests/support/arrays.hpp"

#include <Eigen/LU>
#include <cmath>
#include <random>

#include "arch/backends.hpp"

namespace ql::test {

using Matrix = Eigen::Matrix<Complex, abi::colours, abi::colours, Eigen::RowMajor>;

Array formula(std::uint64_t seed, std::int64_t size) {
  std::uint64_t counter = (seed << 40) + 0x9E3779B97F4A7C15;
  const auto next = [&] {
    std::uint64_t z = counter++;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return static_cast<double>((z ^ z >> 31) >> 11) * 0x1p-52 - 1;
  };
  Array numbers(size);
  for (Complex& number : numbers) number = Complex{next(), next()};
  return numbers;
}

Array formula_spinor(std::uint64_t seed, const Coord& dims, int count) {
  return formula(seed, volume(dims) * abi::spinor_size * count);
}

Array formula_matrices(std::uint64_t seed, std::int64_t count) {
  Array all = formula(seed, abi::matrix_size * count);
  for (std::int64_t i = 0; i < count; ++i) {
    Eigen::Map<Matrix> u(&all[i * abi::matrix_size]);
    u += 2 * Matrix::Identity();
    for (int row = 0; row < abi::colours; ++row) {
      for (int earlier = 0; earlier < row; ++earlier)
        u.row(row) -= u.row(earlier).dot(u.row(row)) * u.row(earlier);
      u.row(row).normalize();
    }
    u.row(abi::colours - 1) /= u.determinant();
  }
  return all;
}

Array formula_links(const Coord& dims, std::uint64_t seed) {
  return formula_matrices(seed, volume(dims) * axes);
}

Array unit_links(const Coord& dims) {
  Array links(volume(dims) * axes * abi::matrix_size);
  for (std::size_t k = 0; k < links.size(); ++k)
    links[k] = k % abi::matrix_size % (abi::colours + 1) == 0 ? 1 : 0;
  return links;
}

Complex dot(const Array& a, const Array& b) {
  std::complex<long double> sum;
  for (std::size_t k = 0; k < a.size(); ++k) sum += std::conj(a[k]) * b.at(k);
  return Complex(sum);
}

double length(const Array& a) { return std::sqrt(dot(a, a).real()); }

double distance(const Array& a, const Array& b) {
  if (a.size() != b.size()) return HUGE_VAL;
  const double ratio = length(a + -1 * b) / length(b);
  return std::isnan(ratio) ? HUGE_VAL : ratio;
}

Array operator+(Array a, const Array& b) {
  for (std::size_t k = 0; k < a.size(); ++k) a[k] += b.at(k);
  return a;
}

Array operator*(Complex factor, Array a) {
  for (Complex& number : a) number *= factor;
  return a;
}

Array gamma5(Array spinor) {
  for (std::size_t k = 0; k < spinor.size(); ++k)
    if (k % abi::spinor_size >= abi::half_spinor_size) spinor[k] = -spinor[k];
  return spinor;
}

Array joined(const std::vector<Array>& fields) {
  Array all;
  for (const Array& field : fields) all.insert(all.end(), field.begin(), field.end());
  return all;
}

Array column(const Array& fields, int index, int count) {
  const std::ptrdiff_t size = std::ssize(fields) / count;
  return {fields.begin() + index * size, fields.begin() + (index + 1) * size};
}

Array part_of(const Array& field, const Coord& dims, Sites sites, const Coord& origin, const Coord& extent) {
  const std::ptrdiff_t size = std::ssize(field) / volume(dims);
  Array part;
  for (std::int64_t i = 0; i < volume(extent); ++i) {
    const Coord x = origin + lexical_coord(i, extent);
    const auto first = field.begin() + lexical_index(x, dims) * size;
    if (sites == Sites::all || sites == parities[parity_of(x)]) part.insert(part.end(), first, first + size);
  }
  return part;
}

Array part_of(const Array& field, const Coord& dims, Sites sites) {
  return part_of(field, dims, sites, {}, dims);
}

Array spread_over(const Array& half, const Coord& dims, Sites sites) {
  const std::ptrdiff_t size = 2 * std::ssize(half) / volume(dims);
  Array whole(2 * half.size());
  for (std::int64_t i = 0; i < volume(dims); ++i)
    if (sites == parities[parity_of(lexical_coord(i, dims))])
      std::copy_n(half.begin() + i / 2 * size, size, whole.begin() + i * size);
  return whole;
}

std::vector<std::string> backend_names() {
  if (const char* const only = std::getenv("QUARKLINE_TEST_BACKEND")) return {only};
  const auto names = usable_backends();
  return {names.begin(), names.end()};
}

std::vector<std::string> cpu_backend_names() {
  std::vector<std::string> names;
  for (const std::string_view name : usable_backends())
    if (choose_backend(name).memory->device == nullptr) names.emplace_back(name);
  return names;
}

std::vector<Coord> test_shapes(int extra) {
  std::vector<Coord> shapes{{2, 2, 2, 2}, {6, 6, 6, 6}, {4, 6, 10, 14}};
  std::mt19937 engine(2024);
  while (std::ssize(shapes) < 3 + extra) {
    Coord dims{};
    for (int& extent : dims) extent = 2 + 2 * static_cast<int>(engine() % 8);
    if (volume(dims) <= 1600) shapes.push_back(dims);
  }
  return shapes;
}

}  // namespace ql::test
