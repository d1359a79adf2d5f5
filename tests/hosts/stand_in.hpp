// What the stand-ins for the applications share. Each rank computes on the whole of a tiny lattice, by the
// plain formulas, and only the arrays that go to an adapter are split between the ranks. Nothing here uses the
// library.
#pragma once

#include <array>
#include <complex>
#include <functional>
#include <string_view>
#include <vector>

namespace stand_in {

using Complex = std::complex<double>;
using Numbers = std::vector<Complex>;
using Matrix = std::array<Complex, 9>;
/// The axes are t, x, y, z, and the last runs fastest.
using Point = std::array<int, 4>;

constexpr Point dims{8, 4, 2, 2};
constexpr int volume = 8 * 4 * 2 * 2;

Point point_of(int site);
/// The coordinates are taken modulo the extents.
int site_of(const Point& x);
int neighbour(int site, int axis, int steps);
int parity_of(int site);

Matrix operator*(const Matrix& a, const Matrix& b);
Matrix operator*(Complex factor, Matrix a);
Matrix dagger(const Matrix& a);
Numbers operator+(Numbers a, const Numbers& b);
Numbers operator*(Complex factor, Numbers a);
double real_product(const Numbers& a, const Numbers& b);
double distance(const Numbers& found, const Numbers& expected);
Numbers noise(int seed, int size);
/// The field with zeros on the sites of the other parity.
Numbers on_parity(Numbers field, int parity);

/// Four links for each site.
using Links = std::vector<std::array<Matrix, 4>>;
Links random_links(int seed);
/// An axis and a sign.
using Step = std::array<int, 2>;
Matrix product_along(const Links& links, int site, const std::vector<Step>& steps);
/// The product of the links around a square.
inline Matrix leaf(const Links& links, int site, Step first, Step second) {
  return product_along(links, site, {first, second, {first[0], -first[1]}, {second[0], -second[1]}});
}

/// The run of a stand-in, on one rank or on two. Its first argument says what is to be special about it.
class Run {
 public:
  Run(int argc, char** argv, int split_axis);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  bool is(std::string_view kind) const { return kind_ == kind; }
  /// Points to the MPI_Comm, or is null without MPI.
  static void* communicator();
  /// The rank that holds a site. Rank 0 has the second half, so an adapter cannot guess the coordinates.
  int rank_of(int site) const;
  /// The sites of a rank that have this parity, in rising order.
  std::vector<int> sites_of(int of_rank, int parity) const;
  /// Prints the value, and ends the program unless it is at most the limit.
  static void require(std::string_view what, double value, double limit);

  /// Copies the listed sites between a whole field and an array of this rank. `gathered` is collective.
  static void scatter(void* array, const Numbers& field, const std::vector<int>& sites);
  static Numbers gathered(const void* array, const std::vector<int>& sites, int site_size);

  int rank = 0, ranks = 1;
  Point grid{1, 1, 1, 1}, coords{};

 private:
  std::string_view kind_;
  int split_axis_;
};

/// The clover operator in the gamma matrices of openQCD and tmLQCD. A doublet has its flavours outside the
/// spin.
struct Dirac {
  Numbers full(const Numbers& in) const { return diagonal(in) + hopping(in); }
  Numbers schur(const Numbers& in, int parity) const;
  Numbers diagonal(const Numbers& in) const;
  Numbers hopping(const Numbers& in) const;

  Links links;
  /// The coefficients of 1, of the hopping term and of the clover term.
  double unit, kappa, csw;
  /// The twisted mass on even and on odd sites, and the coefficient of tau1.
  std::array<double, 2> mu{};
  double epsilon = 0;
  /// Whether the fields vanish on the first and the last time slice.
  bool is_open = false;
};
Numbers gamma5(Numbers field);

}  // namespace stand_in
