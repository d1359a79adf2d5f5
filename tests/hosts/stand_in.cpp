#include "tests/hosts/stand_in.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>

#ifdef QL_WITH_MPI
#include <mpi.h>
#endif

namespace stand_in {

Point point_of(int site) {
  Point x{};
  for (int axis = 3; axis >= 0; site /= dims[axis--]) x[axis] = site % dims[axis];
  return x;
}

int site_of(const Point& x) {
  int site = 0;
  for (int axis = 0; axis < 4; ++axis) site = site * dims[axis] + (x[axis] + 2 * dims[axis]) % dims[axis];
  return site;
}

int neighbour(int site, int axis, int steps) {
  Point x = point_of(site);
  x[axis] += steps;
  return site_of(x);
}

int parity_of(int site) {
  const Point x = point_of(site);
  return (x[0] + x[1] + x[2] + x[3]) % 2;
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product{};
  for (int k = 0; k < 27; ++k) product[k / 3] += a[k / 9 * 3 + k % 3] * b[k % 3 * 3 + k / 3 % 3];
  return product;
}

Matrix operator*(Complex factor, Matrix a) {
  for (Complex& entry : a) entry *= factor;
  return a;
}

Matrix dagger(const Matrix& a) {
  Matrix result;
  for (int k = 0; k < 9; ++k) result[k] = std::conj(a[k % 3 * 3 + k / 3]);
  return result;
}

Numbers operator+(Numbers a, const Numbers& b) {
  std::ranges::transform(a, b, a.begin(), std::plus());
  return a;
}

Numbers operator*(Complex factor, Numbers a) {
  for (Complex& number : a) number *= factor;
  return a;
}

double real_product(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                            [](Complex x, Complex y) { return (std::conj(x) * y).real(); });
}

double distance(const Numbers& found, const Numbers& expected) {
  const Numbers difference = found + -1 * expected;
  return std::sqrt(real_product(difference, difference) / real_product(expected, expected));
}

Numbers noise(int seed, int size) {
  std::mt19937 engine(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Numbers numbers(size);
  for (Complex& number : numbers) number = {uniform(engine), uniform(engine)};
  return numbers;
}

Numbers on_parity(Numbers field, int parity) {
  for (std::size_t k = 0; k < field.size(); ++k)
    if (parity_of(static_cast<int>(k * volume / field.size())) != parity) field[k] = 0;
  return field;
}

/// Each link is a product of three rotations in planes.
Links random_links(int seed) {
  const Numbers numbers = noise(seed, volume * 4 * 6);
  auto next = numbers.begin();
  Links links(volume);
  for (auto& of_site : links)
    for (Matrix& link : of_site) {
      link = {1, 0, 0, 0, 1, 0, 0, 0, 1};
      for (std::size_t i = 0; i < 3; ++i, next += 2) {
        const std::size_t j = (i + 1) % 3;
        const double length = std::sqrt(std::norm(3.0 + next[0]) + std::norm(next[1]));
        Matrix rotation{1, 0, 0, 0, 1, 0, 0, 0, 1};
        rotation[4 * i] = (3.0 + next[0]) / length;
        rotation[4 * j] = std::conj(rotation[4 * i]);
        rotation[3 * i + j] = next[1] / length;
        rotation[3 * j + i] = -std::conj(next[1]) / length;
        link = link * rotation;
      }
    }
  return links;
}

Matrix product_along(const Links& links, int site, const std::vector<Step>& steps) {
  Matrix product{1, 0, 0, 0, 1, 0, 0, 0, 1};
  for (const auto [axis, sign] : steps) {
    const int next = neighbour(site, axis, sign);
    product = product * (sign > 0 ? links[site][axis] : dagger(links[next][axis]));
    site = next;
  }
  return product;
}

Run::Run(int argc, char** argv, int split_axis) : kind_(argc > 1 ? argv[1] : ""), split_axis_(split_axis) {
#ifdef QL_WITH_MPI
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
  grid[split_axis] = ranks;
  coords[split_axis] = ranks - 1 - rank;
}

#ifdef QL_WITH_MPI
Run::~Run() { MPI_Finalize(); }
void* Run::communicator() {
  static MPI_Comm world = MPI_COMM_WORLD;
  return static_cast<void*>(&world);
}
#else
Run::~Run() = default;
void* Run::communicator() { return nullptr; }
#endif

int Run::rank_of(int site) const { return ranks - 1 - point_of(site)[split_axis_] * ranks / dims[split_axis_]; }

std::vector<int> Run::sites_of(int of_rank, int parity) const {
  std::vector<int> sites;
  for (int site = 0; site < volume; ++site)
    if (rank_of(site) == of_rank && parity_of(site) == parity) sites.push_back(site);
  return sites;
}

void Run::require(std::string_view what, double value, double limit) {
  std::printf("%.*s: %.2e\n", static_cast<int>(what.size()), what.data(), value);
  std::fflush(stdout);
  if (!(value <= limit)) std::abort();
}

void Run::scatter(void* array, const Numbers& field, const std::vector<int>& sites) {
  const auto size = std::ssize(field) / volume;
  auto* next = static_cast<Complex*>(array);
  for (const int site : sites) next = std::copy_n(field.begin() + site * size, size, next);
}

Numbers Run::gathered(const void* array, const std::vector<int>& sites, int site_size) {
  const std::ptrdiff_t size = site_size;
  Numbers field(volume * size);
  for (std::ptrdiff_t i = 0; i < std::ssize(sites); ++i)
    std::copy_n(static_cast<const Complex*>(array) + i * size, size, field.begin() + sites[i] * size);
#ifdef QL_WITH_MPI
  MPI_Allreduce(MPI_IN_PLACE, field.data(), 2 * volume * site_size, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
  return field;
}

}  // namespace stand_in
