#include "perf/tuner.hpp"

#include <memory>

#include "perf/timing.hpp"

namespace ql {
namespace {

/// A smaller speed-up than this is noise on most machines.
constexpr double least_gain = 1.02;

struct Candidate {
  Candidate(const BenchSetup& setup, const Tuning& choices, Precision precision)
      : lattice(setup.dims, with(setup.lattice, choices), setup.comm),
        workload(lattice, {.kernel = Kernel::schur, .precision = precision, .action = setup.workload.action}) {}

  static LatticeSettings with(LatticeSettings settings, const Tuning& choices) {
    settings.tuning = choices;
    settings.log = {};
    return settings;
  }

  Lattice lattice;
  Workload workload;
};

/// The search for the best choices in one precision.
class Search {
 public:
  Search(const BenchSetup& setup, const Tuning& start, Precision precision)
      : setup_(setup), precision_(precision), best_(std::make_unique<Candidate>(setup, start, precision)) {}

  const Lattice& lattice() const { return best_->lattice; }
  const Tuning& best() const { return lattice().tuning(); }

  void vary_tiles() {
    for (const auto& knob : tile_knobs) {
      if (setup_.lattice.tuning.*knob.member) continue;
      const int extent = lattice().geometry().local[knob.axis];
      const auto try_size = [&](double factor) {
        Tuning changed = best();
        const auto size = static_cast<int>(factor * (changed.*knob.member).value_or(1));
        changed.*knob.member = size;
        return setup_.comm->maximum_of(size >= 1 && size <= extent ? 0 : 1) == 0 && adopt_if_faster(changed);
      };
      for (const double factor : {2.0, 0.5}) {
        int moves = 0;
        while (try_size(factor)) ++moves;
        if (moves > 0) break;
      }
    }
  }

  void vary_sweeps() {
    for (const auto& knob : sweep_knobs)
      for (const bool on : {true, false}) {
        Tuning changed = best();
        if (changed[precision_].*knob.member) break;
        changed[precision_].*knob.member = on;
        adopt_if_faster(changed);
      }
  }

  BenchRow row() {
    Candidate untuned(setup_, setup_.lattice.tuning, precision_);
    BenchRow figures{{"precision", bits(precision_)}};
    for (const auto& knob : sweep_knobs)
      figures.push_back({std::string(knob.key), std::string(switch_name(best()[precision_].*knob.member))});
    figures.push_back({"gflops", best_->workload.measure(setup_.budget).gflops});
    figures.push_back({"gain", gain(*best_, untuned)});
    return figures;
  }

 private:
  double gain(Candidate& of, Candidate& over) const {
    return time_ratio(
        of.workload.lattice(), setup_.budget, [&] { over.workload.apply(); }, [&] { of.workload.apply(); });
  }

  bool adopt_if_faster(const Tuning& changed) {
    setup_.lattice.log(LogLevel::progress, "tuning {} bits: trial {}", bits(precision_), ++trials_);
    auto candidate = std::make_unique<Candidate>(setup_, changed, precision_);
    // A candidate must win twice, since among many trials one would win once by chance.
    for (int win = 0; win < 2; ++win)
      if (gain(*candidate, *best_) < least_gain) return false;
    best_ = std::move(candidate);
    return true;
  }

  const BenchSetup& setup_;
  Precision precision_;
  std::unique_ptr<Candidate> best_;
  int trials_ = 0;
};

}  // namespace

Tuned tune(const BenchSetup& setup) {
  Tuned tuned{};
  {
    const Precision precision =
        Candidate(setup, setup.lattice.tuning, Precision::f32).workload.fastest_precision();
    Search search(setup, setup.lattice.tuning, precision);
    search.vary_tiles();
    tuned = {search.lattice().tuning_subject(), search.best(), {}};
  }
  for (const Precision precision : all_precisions) {
    Search search(setup, tuned.tuning, precision);
    search.vary_sweeps();
    tuned.tuning = search.best();
    tuned.rows.push_back(search.row());
  }
  return tuned;
}

}  // namespace ql
