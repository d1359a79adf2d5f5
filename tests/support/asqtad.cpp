#include "tests/support/asqtad.hpp"

#include <bit>
#include <cstdlib>

#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

namespace ql::test {
namespace {

std::string asqtad_path(const char* name) {
  return fmt::format("{}/milc_asqtad_{}_8x8x8x8.lime", std::getenv("QUARKLINE_TEST_DATA"), name);
}

/// The big-endian floats of a file's data record.
Array asqtad_vector(const char* name) {
  const std::string file = contents_of(asqtad_path(name).c_str());
  constexpr std::size_t type_bytes = 128;
  std::size_t at = file.find("scidac-binary-data") + type_bytes;
  const auto next = [&] {
    std::uint32_t word = 0;
    for (int byte = 0; byte < 4; ++byte) word = word << 8 | static_cast<unsigned char>(file.at(at++));
    return std::bit_cast<float>(word);
  };
  Array numbers(volume(asqtad_dims) * 3);
  for (Complex& number : numbers) number = {next(), next()};
  return numbers;
}

}  // namespace

bool has_test_data() { return std::getenv("QUARKLINE_TEST_DATA") != nullptr; }

void check_asqtad(Handle<ql_lattice> lattice) {
  const Host host(std::move(lattice), asqtad_dims, unit_links(asqtad_dims),
                  "action=staggered mass=0.1 convention=milc phases=included boundary=1,1,1,1");
  const auto long_links = make(ql_gauge_create, ql_gauge_destroy, host.lattice.get(), nullptr);
  ok(ql_gauge_read(host.gauge.get(), asqtad_path("fat").c_str(), nullptr));
  ok(ql_gauge_read(long_links.get(), asqtad_path("long").c_str(), nullptr));
  ok(ql_operator_set_links(host.op.get(), "long", long_links.get()));

  // MILC's residuals are 1e-7 in floats, which the inverse of the mass enlarges.
  constexpr double accuracy = 2e-6;
  const Array source = asqtad_vector("source");
  CHECK(distance(host.solve("tolerance=1e-8", host.local(source)).x, host.local(asqtad_vector("Minv"))) <
        accuracy);
  CHECK(distance(host.solve("tolerance=1e-8 system=parity-normal", host.local(source, Sites::odd)).x,
                 host.local(asqtad_vector("MdagMinv"), Sites::odd)) < accuracy);
}

}  // namespace ql::test
