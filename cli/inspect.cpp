// quarkline inspect: what a gauge file holds.
#include "cli/links.hpp"
#include "cli/tables.hpp"
#include "gauge/observables/observables.hpp"

namespace ql::cli {
namespace {

Json run_inspect(const Invocation& invocation) {
  const Links links = read_links(invocation, invocation.files[0]);
  const std::array<int, axes>& dims = links.header.dims;
  Json result{{"format", links.header.format},
              {"dims", dims},
              {"precision", 8 * links.header.real_bytes},
              {"plaquette", plaquette(links.gauge->links())},
              {"link_trace", link_trace(links.gauge->links())},
              {"compression_error", links.gauge->compression_error()},
              {"checksum", std::array{"verified", "absent", "ignored"}[static_cast<int>(links.checksum)]}};
  result.update(boundary_entries(*links.lattice));
  return result;
}

}  // namespace

Command inspect_command() {
  return {"inspect",
          "Check a gauge file and show its format, size and plaquette",
          {{&size_flags}, {&options::file}, {&options::lattice}},
          {{"file", "A gauge file"}},
          run_inspect,
          print_pairs};
}

}  // namespace ql::cli
