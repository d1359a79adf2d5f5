#include "cli/propagator_flags.hpp"

namespace ql::cli {

PropagatorFlags::PropagatorFlags(const Invocation& invocation)
    : quarks_(invocation.options(options::dirac())),
      source_(source_settings(invocation)),
      has_position_(invocation.gives(source_flags, "position")),
      solver_(invocation.solver_settings()) {
  if (!action().has.quarks) refuse("action={} describes no quark, so it has no hadrons", action().name);
  if (!action().has.spin && source_.kind == SourceSettings::Kind::gaussian)
    refuse("a Gaussian source would mix the tastes of action={}: use a point, a wall or noise", action().name);
  smearing_of(dirac());
  // With the default tolerance, this makes a correlator accurate to 1e-6 on every time slice. The solution for
  // a light quark meets this condition without further iterations.
  if (!invocation.gives(options::solver, "stop")) {
    solver_.stop = Stop::slices;
    solver_.slice_slack = 100;
  }
}

SourceSettings PropagatorFlags::source_on(const Lattice& lattice) const {
  SourceSettings source = source_;
  if (!has_position_) source.position[time_axis] = lattice.geometry().first_inner_slice();
  return source;
}

}  // namespace ql::cli
