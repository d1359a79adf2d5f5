#include "solvers/multigrid_ledger.hpp"

#include <algorithm>

namespace ql {
namespace {

// These prices are those of the default settings on a CPU. They hardly depend on the size of the lattice.
constexpr double set_up_price = 750, refresh_price = 170, coarse_operator_price = 70;
constexpr double usual_cycles_per_decade = 1.7;
/// Multigrid must promise to win by this factor, because neither its cost nor a forecast is exact.
constexpr double least_gain = 1.25;
/// A shorter solve says little about the rate of convergence.
constexpr double least_decades = 4;
constexpr double usual_block_sites = 256;

Coord usual_block(const Lattice& lattice) { return choose_block(lattice.geometry(), wilson_reach, {}); }

}  // namespace

bool may_choose_multigrid(const Problem& problem, const SolverSettings& settings) {
  Lattice& lattice = problem.x.lattice();
  const Geometry& geometry = lattice.geometry();
  // On a smaller lattice, the fixed costs of the coarse grid outweigh any gain.
  constexpr std::int64_t least_sites = 4096;
  if (settings.method || settings.low_modes != LowModes::none || settings.precision == Precision::f64 ||
      settings.ssor == true || problem.shift.value_or(0) != 0 || lattice.settings().reproducible ||
      lattice.device() != nullptr || problem.matrix.dirac.multigrid_parts() == nullptr ||
      volume(geometry.global) < least_sites || std::ranges::min(geometry.local) < 2)
    return false;
  // Smaller blocks leave a coarse grid that is too dear, and larger ones one that is too poor.
  const auto sites = static_cast<double>(volume(usual_block(lattice)));
  if (sites < usual_block_sites / 4 || sites > usual_block_sites * 6) return false;
  // Memory is counted in 32-bit fields on one parity. Two thirds of it are left to the links and the
  // application.
  const double fields =
      4 * usual_wilson_vectors + 32 * usual_block_sites / sites + 30 * problem.x.shape().sources;
  const FieldView one(lattice, problem.matrix.dirac.shape(Precision::f32, Sites::odd, 1), nullptr);
  return !lattice.comm().on_any_rank(3 * fields * static_cast<double>(one.bytes()) >
                                     static_cast<double>(lattice.placement().memory_per_rank));
}

double cycle_effort(const Coord& block, int smoothing_steps) {
  return 1.5 + 0.35 * smoothing_steps + 1.2 * usual_block_sites / static_cast<double>(volume(block));
}

MultigridLedger::Record& MultigridLedger::record_of(const Task& task) {
  constexpr std::size_t most_records = 64;
  const DiagonalParts::Coefficients own = task.problem.matrix.dirac.diagonal_parts()->coefficients();
  const double unit = own.hopping != 0 ? own.hopping : 1;
  const std::array key{own.diagonal / unit, std::abs(own.twisted_mass.mean() / unit),
                       task.problem.shift ? 1.0 : 0.0};
  if (records_.size() >= most_records && !records_.contains(key)) records_.clear();
  return records_[key];
}

double MultigridLedger::usual_par(const Task& task) {
  const double cycle = cycle_effort(usual_block(task.problem.x.lattice()), usual_wilson_steps);
  // The second of the two solves for a normal system must go further than the first.
  return least_gain * usual_cycles_per_decade * cycle * (task.problem.shift ? 2.4 : 1) * task.decades;
}

double MultigridLedger::par(const Task& task) {
  const double measured = record_of(task).multigrid;
  return measured > 0 ? least_gain * measured * task.decades : usual_par(task);
}

double MultigridLedger::price(const Task& task, Preparation& preparation) {
  DiracOperator& dirac = task.problem.matrix.dirac;
  const bool had_one = preparation.has_multigrid();
  const Multigrid::Work work = preparation.multigrid_work(dirac, task.settings);
  if (had_one && work == Multigrid::Work::set_up) {
    links_jump_ = true;
    records_.clear();
  }
  // If multigrid had been in use, it would have had to follow the links.
  if (credit_ > 0 && std::exchange(credited_links_, dirac.identity().links) != credited_links_)
    credit_ = links_jump_ ? 0 : std::max(credit_ - refresh_price, 0.0);
  const std::array prices{0.0, coarse_operator_price, refresh_price,
                          refresh_price + (set_up_price - refresh_price) / task.settings.gauge_fields};
  return std::max(prices[static_cast<int>(work)] - credit_, 0.0);
}

MultigridLedger::Advice MultigridLedger::advise(const Task& task, Preparation& preparation) {
  // Heavy quarks are recognised first, so that they do not pay for a look at new links.
  const double krylov = record_of(task).krylov * task.decades;
  if (task.decades == 0 || (krylov > 0 && krylov <= std::min(par(task), usual_par(task)))) return {};
  // Unrelated links clear the records, so one hard gauge field does not rule out multigrid for the next.
  const double shared = shared_price(task, preparation);
  return {par(task) + shared, record_of(task).krylov * task.decades};
}

double MultigridLedger::shared_price(const Task& task, Preparation& preparation) {
  return least_gain * price(task, preparation) /
         (task.problem.x.shape().sources + task.settings.sources_waiting);
}

void MultigridLedger::note_krylov(const Task& task, double effort) {
  if (task.decades < least_decades) return;
  record_of(task).krylov = effort / task.decades;
  note_missed_saving(task, effort - par(task));
}

void MultigridLedger::note_missed_saving(const Task& task, double effort) {
  if (!(effort > 0)) return;
  credit_ += task.problem.x.shape().sources * effort;
  credited_links_ = task.problem.matrix.dirac.identity().links;
}

void MultigridLedger::note_multigrid(const Task& task, double effort) {
  credit_ = 0;
  if (effort == HUGE_VAL) {
    record_of(task).multigrid = effort;
  } else if (task.decades >= least_decades) {
    record_of(task).multigrid = effort / task.decades;
  }
}

}  // namespace ql
