#include "base/options.hpp"

#include <cmath>

#include "options/tables.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

TEST_CASE("case, blanks and Fortran exponents do not matter", "[base]") {
  const Options clean(options::dirac(), "action=clover kappa=0.125 boundary=1,-1,1,1");
  const Options typed(options::dirac(), "  ACTION = Clover\tKappa =+1.25D-1\r\n boundary= 1, -1 ,1 , 1.0  ");
  CHECK(typed.canonical() == clean.canonical());
  CHECK(typed.real("kappa") == 0.125);
  CHECK(typed.four_reals("boundary")[1] == -1);
  CHECK(Options(options::lattice, "ranks=1X2x3x4").four_integers("ranks") == Coord{1, 2, 3, 4});
}

TEST_CASE("a quoted path keeps its case and blanks", "[base]") {
  constexpr OptionSpec specs[] = {{"file", OptionType::path, "", ""}, {"n", OptionType::integer, "", ""}};
  const Options given({"test", specs}, "FILE='My Runs/é=1.Lime' n=1e3");
  CHECK(given.text("file") == "My Runs/é=1.Lime");
  CHECK(given.integer("n") == 1000);
}

TEST_CASE("an empty value or a trailing comma does not swallow the next option", "[base]") {
  const auto [words, label] = GENERATE(table<std::string, std::string>({
      {"label= format=nersc", ""},
      {"label =\n Format = nersc", ""},
      {"label=b6, format=nersc", "b6,"},
      {"label=m=0.1 format=nersc", "m=0.1"},
      {"label= run#1 format=nersc", "run#1"},
  }));
  const Options given(options::gauge_output, words);
  CHECK(given.text("label") == label);
  CHECK(given.is("format", "nersc"));
}

TEST_CASE("every number and component can be set as a double", "[base]") {
  Options given(options::dirac());
  given.set("Kappa", 0.1 + 0.2);
  given.set("twist_z", 1.0 / 3);
  given.parse("twist_x=0.5");
  CHECK(given.real("kappa") == 0.1 + 0.2);
  CHECK(given.four_reals("twist") == std::array{0.5, 0.0, 1.0 / 3, 0.0});
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "kappa=nan", given.set("kappa", std::nan("")));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "one of 1, -1", given.set("boundary_t", 0.5));
  CHECK(given.real("kappa") == 0.1 + 0.2);
}

TEST_CASE("a bad option is refused with its name and the valid choices", "[base]") {
  const auto [words, message] = GENERATE(table<std::string, std::string>({
      {"tolerence=1", "unknown solver option 'tolerence': the choices are method, "},
      {"method=gmres", "method=gmres is not valid: expected one of auto, cg, bicgstab"},
      {"tolerance=1e-10x", "tolerance=1e-10x"},
      {"tolerance=0,5", "tolerance=0,5"},
      {"tolerance=inf", "tolerance=inf"},
      {"tolerance=-1", "a number from 0"},
      {"max_iterations=2.5", "an integer"},
      {"tolerance=", "tolerance="},
      {"cg", "'cg' has no value"},
      {"method='cg", "not closed"},
  }));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, message, Options(options::solver, words));
}
