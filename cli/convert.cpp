// quarkline convert: a gauge file in another format.
#include <filesystem>

#include "cli/links.hpp"
#include "cli/tables.hpp"
#include "gauge/save.hpp"

namespace ql::cli {
namespace {

Json run_convert(const Invocation& invocation) {
  const std::string& out = invocation.files[1];
  const Options output = invocation.options(options::gauge_output);
  require_writable(*invocation.comm, out);

  const Links links = read_links(invocation, invocation.files[0]);
  std::error_code absent;
  const bool in_place =
      invocation.comm->maximum_of(std::filesystem::equivalent(invocation.files[0], out, absent) ? 1 : 0) > 0;
  WriteSettings settings = write_settings(
      output, out, in_place ? writable_format(links.header).value_or(GaugeFormat::ildg) : GaugeFormat::ildg);
  inherit(settings, links.header.provenance);
  // More bits than were read would only double the file.
  if (!settings.bits && links.header.real_bytes == 4 &&
      invocation.options(options::gauge).is("reunitarise", "off"))
    settings.bits = settings.format == GaugeFormat::openqcd ? 64 : 32;
  const GaugeHeader written = save_links(*links.gauge, out, settings);
  const std::array<int, axes>& dims = written.dims;
  return {{"file", out},
          {"format", written.format},
          {"dims", dims},
          {"precision", 8 * written.real_bytes},
          {"plaquette", written.plaquette.value_or(0)}};
}

}  // namespace

Command convert_command() {
  return {"convert",
          "Write a gauge file in another format, by default in its own precision",
          {{&options::gauge_output}, {&size_flags}, {&options::file}, {&options::gauge}, {&options::lattice}},
          {{"in", "The gauge file to read"}, {"out", "The file to write, which may be the same"}},
          run_convert,
          print_pairs};
}

}  // namespace ql::cli
