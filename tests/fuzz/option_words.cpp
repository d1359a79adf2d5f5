// The option parser, and what the library then makes of the values. The input's lines are the options of a
// lattice, a layout, an operator and a solver.
#include <cmath>

#include "api/call.hpp"
#include "base/text.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/host.hpp"

namespace ql::test {
namespace {

std::vector<std::string> option_seeds() {
  return {
      R"(backend=scalar partition=0,1,0,1
preset=milc link_boundary=1,1,1,-1
action=clover kappa=0.1 csw=1 mu=0.1
method=cg precision=16 tolerance=1d-2 absolute_tolerance=0)",
      R"(fuse=on block_y=1 slabs=2
site_order=even-first padding=3 site_stride=800 axis_order=t, x,y,z
action=wilson mass=1 xi0=2 nu=1 twist_x=0.5 stout_steps=1 rho=0.1
method=multigrid mg_vectors=2 mg_block=2x2x2x2 mg_rounds=1 mg_steps=2 mg_coarse_tolerance=0.1)",
      R"(reproducible=on
s_order=outer s_stride=8000 precision=32
action=mobius mass=0.1 m5=1.8 b=1.5 c=0.5 ls=2
system=physical batch=2 deflate=1)",
      R"(prefetch='on'
basis=ukqcd spread=0,0,0,1
action=staggered mass=1 c1=9/8 c3=-1/24 parity=even
system=parity-normal method=block-cg guess=given)",
      R"(

action=brillouin kappa=0.1 ape_steps=1 alpha=0.5 boundary=1,1,1,1
method=bicgstab dagger=on)",
      R"(

action=mobius mass=0.5 m5=1 b=1 c=0 ls=2 schur=symmetric
system=schur method=multigrid mg_vectors=2 mg_setup=rational mg_rounds=1 mg_edge=0.1 mg_smoother=cg mg_coarse=chebyshev mg_coarse_modes=1 mg_block=1,1,2,2)"};
}

void check_spellings(const OptionTable& table, std::string_view words) {
  const Options parsed(table, words);
  for (const OptionSpec& spec : table.specs) {
    if (!parsed.given(spec.key)) continue;
    Options again(table);
    const bool reads_back = is_taken([&] { again.set(spec.key, parsed.spelling(spec.key)); });
    ensure(reads_back && again.spelling(spec.key) == parsed.spelling(spec.key), "a spelling reads back");
  }
}

/// Valid values can ask for hours of work.
void require_cheap(const Options& options, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys)
    if (options.has(key) && options.integer(key) > 4) refuse("{} is too costly", key);
}

void solve_with(const std::vector<std::string_view>& lines) {
  constexpr Coord dims{2, 2, 2, 4};
  if (Options(options::lattice, lines[0]).has("tuning")) refuse("files are another target's");
  require_cheap(Options(options::dirac(), lines[2]), {"ls", "stout_steps", "ape_steps"});
  require_cheap(Options(options::solver, lines[3]),
                {"deflate", "mg_vectors", "mg_rounds", "mg_steps", "mg_coarse_modes"});
  const Host host(dims, fmt::format("{} threads=1 pin=off verbose=off", lines[0]), std::string(lines[2]));

  // A layout may reach anywhere in memory, so its arrays are described and not touched.
  const auto layout =
      make(ql_layout_create, ql_layout_destroy, host.lattice.get(), std::string(lines[1]).c_str());
  const std::array<const void*, 64> no_pointers{};
  const auto* array = static_cast<const void*>(no_pointers.data());
  Lattice& lattice = *host.lattice->lattice;
  const FieldShape shape = host.op->state->shape(Precision::f64, Sites::all, 2);
  const ApplicationSpinors spinors = api::application_spinors(lattice, layout.get(), shape, array, "x");
  ensure(spinors.array().overlaps(spinors.array()), "an array overlaps itself");
  api::agreed_links(lattice, layout.get(), array, api::LinkArray::output);

  const Array b = formula(2, static_cast<std::int64_t>(plain_size({lattice, shape, nullptr})));
  const Solution solution = host.solve(fmt::format("{} max_iterations=4", lines[3]), b, {}, 2);
  if (solution.status == QL_OK)
    ensure(std::isfinite(solution.residual), "a solve that has converged has a residual");
  for (const Complex z : solution.x)
    ensure(solution.status != QL_OK || (std::isfinite(z.real()) && std::isfinite(z.imag())),
           "a solution is finite");
}

bool use_options(std::string_view input) {
  std::vector<std::string_view> lines = split(input, "\n");
  lines.resize(4);
  for (const OptionTable* table : options::all())
    for (const std::string_view line : lines) is_taken([&] { check_spellings(*table, line); });
  return is_taken([&] { solve_with(lines); });
}

}  // namespace

const FuzzTarget option_words{"option_words", option_seeds, use_options};

}  // namespace ql::test
