// MILC's fat and long links. Its weights allow for the phases in its links, so those stay where they are.
#include "hosts/milc/state.hpp"

using namespace ql::hosts;
using namespace ql::hosts::milc;

namespace {

std::string staple_options(const double weights[6]) {
  return fmt::format("one_link={} three_staple={} five_staple={} seven_staple={} lepage={}", weights[0],
                     weights[2], weights[3], weights[4], weights[5]);
}

}  // namespace

void qudaLoadKSLink(int precision, QudaFatLinkArgs_t /*arguments*/, const double weights[6], void* links,
                    void* fat, void* naik) {
  const TimeShare share("fattening");
  State& milc = state();
  const std::string options =
      staple_options(weights) + (naik != nullptr ? fmt::format(" naik={}", weights[1]) : "");
  check(ql_gauge_fatten(milc.fat.gauge(), naik != nullptr ? milc.naik.gauge() : nullptr,
                        milc.unfattened.follow(milc.links_at(precision, links)), options.c_str()));
  milc.fat.write_to(milc.links_at(precision, fat));
  if (naik != nullptr) milc.naik.write_to(milc.links_at(precision, naik));
}

void qudaLoadUnitarizedLink(int precision, QudaFatLinkArgs_t /*arguments*/, const double weights[6],
                            void* links, void* fat, void* unitary) {
  const TimeShare share("fattening");
  State& milc = state();
  // The result is the input of the next fattening.
  ql_gauge* const gauge = milc.unfattened.follow(milc.links_at(precision, links));
  check(ql_gauge_fatten(gauge, nullptr, gauge, staple_options(weights).c_str()));
  if (fat != nullptr) check(ql_gauge_export(gauge, milc.layout(precision), fat));
  check(ql_gauge_fatten(gauge, nullptr, gauge, "project=on"));
  milc.unfattened.write_to(milc.links_at(precision, unitary));
}
