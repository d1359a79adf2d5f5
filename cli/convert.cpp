// quarkline convert: a gauge file in another format.

#include "cli/links.hpp"
#include "cli/tables.hpp"
#include "gauge/observables/observables.hpp"
#include "gauge/save.hpp"

namespace ql::cli {
namespace {

Json run_convert(const Invocation& invocation) {
  const std::string& out = invocation.files[1];
  WriteSettings settings = write_settings(invocation.options(options::gauge_output), out);
  invocation.check_files({{"in", invocation.files[0]}}, {{"out", out}});

  const Links links = read_links(invocation, invocation.files[0]);
  inherit(settings, links.header.provenance);
  if (links.header.provenance.boundaries && !settings.provenance.boundaries)
    invocation.log(LogLevel::warning,
                   "{}: its format has no place for the boundaries that the input's header names", out);
  // Writing more bits than were read would only double the size of the file.
  if (!settings.bits && links.header.real_bytes == 4 &&
      invocation.options(options::gauge).is("reunitarise", "off"))
    settings.bits = settings.format == GaugeFormat::openqcd ? 64 : 32;
  const GaugeHeader written = save_links(*links.gauge, out, settings);
  const std::array<int, axes>& dims = written.dims;
  Json result{{"file", out},
              {"format", written.format},
              {"dims", dims},
              {"precision", 8 * written.real_bytes},
              {"plaquette", plaquette(links.gauge->links())}};
  result.update(boundary_entries(*links.lattice));
  return result;
}

}  // namespace

Command convert_command() {
  return {"convert",
          "Write a gauge file in another format, by default in its own precision",
          {{&options::gauge_output, {"overwrite"}},
           {&overwrite_flags},
           {&size_flags},
           {&options::file},
           {&options::gauge},
           {&options::lattice}},
          {{"in", "The gauge file to read"}, {"out", "The file to write"}},
          run_convert,
          print_pairs};
}

}  // namespace ql::cli
