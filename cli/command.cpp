#include "cli/command.hpp"

namespace ql::cli {

Options Invocation::options(const OptionTable& table) const {
  Options result = &table == &options::lattice ? lattice_defaults() : Options(table);
  if (gives(table))
    for (const auto& [key, value] : flags.at(&table)) result.set(key, value);
  return result;
}

LatticeSettings Invocation::lattice_settings() const {
  LatticeSettings settings;
  comm->together([&] {
    const Options given = options(options::lattice);
    settings = ql::lattice_settings(given, comm->rank());
    if (given.is("verbose", "off")) settings.log = log;
  });
  return settings;
}

}  // namespace ql::cli
