#include "tests/support/milc_values.hpp"

#include <fmt/format.h>

namespace ql::test {
namespace {

constexpr double charm_epsilon = -0.358197;

Array own_vector(const Host& host, int seed) { return host.local(formula(seed, 3 * volume(reference_dims))); }

Array applied(const Host& host) { return host.apply(QL_M, own_vector(host, 2)); }

Array force(const Host& host, const std::vector<double>& epsilons) {
  constexpr std::array weights{0.7, -1.3, 0.4};
  for (int i = 0; i < std::ssize(epsilons); ++i) {
    if (epsilons[i] != 0) ok(ql_operator_set(host.op.get(), "naik_epsilon", epsilons[i]));
    ok(ql_force_add(host.op.get(), QL_M, nullptr, 1, &weights.at(i), own_vector(host, 20 + i).data(),
                    own_vector(host, 10 + i).data()));
  }
  Array result = host.links();
  ok(ql_force_finish(host.op.get(), nullptr, result.data(), nullptr));
  return result;
}

std::array<Array, 2> fat_and_long(const Host& host, const std::string& options) {
  const auto naik = make(ql_gauge_create, ql_gauge_destroy, host.lattice.get(), nullptr);
  ok(ql_gauge_fatten(host.gauge.get(), naik.get(), host.gauge.get(), options.c_str()));
  std::array links{host.links(), host.links()};
  ok(ql_gauge_export(naik.get(), nullptr, links[1].data()));
  return links;
}

std::array<Array, 2> asqtad_links(const Host& host) {
  const double t = 1 / std::norm(0.86372);
  return fat_and_long(
      host, fmt::format("one_link=5/8 three_staple={} five_staple={} seven_staple={} lepage={} naik={}", t / 16,
                        t * t / 64, t * t * t / 384, -t * t / 16, -t / 24));
}

std::array<Array, 2> hisq_links(const Host& host, double epsilon) {
  const std::string staples = "three_staple=1/16 five_staple=1/64 seven_staple=1/384";
  ok(ql_gauge_fatten(host.gauge.get(), nullptr, host.gauge.get(),
                     (staples + " one_link=1/8 project=on").c_str()));
  return fat_and_long(
      host, fmt::format("{} one_link={} lepage=-1/8 naik={}", staples, 1 + epsilon / 8, -(1 + epsilon) / 24));
}

Array symanzik_force(const Host& host) {
  Array result = host.links();
  ok(ql_gauge_action(host.gauge.get(), milc_gauge_action, nullptr, nullptr, result.data()));
  return result;
}

}  // namespace

std::vector<MilcCase> milc_cases() {
  return {
      {{"action=asqtad u0=0.86372 mass=0.1",
        QL_M,
        8738.291595392839,
        {60.128263466135934, -25.90559829526387},
        {-0.3303262582604625, -1.0341894477194704},
        {1.3491073107833476, 0.3417075369396968},
        3},
       applied},
      {{"action=hisq mass=0.1",
        QL_M,
        11597.459362102842,
        {57.92454440524324, -13.057415595276552},
        {-0.4974810154822395, -0.4752668949820591},
        {1.3523936891566049, 0.332442160318123},
        3},
       applied},
      {{"action=hisq mass=0.1 naik_epsilon=-0.358197",
        QL_M,
        10629.329073427805,
        {55.135238173915276, -12.47825892506485},
        {-0.48438355660585636, -0.4643438781996604},
        {1.2932027216759103, 0.30535991595857015},
        3},
       applied},
      {{"action=asqtad u0=0.86372 mass=0.1",
        QL_M,
        4470.06602392736,
        {-80.2639979912171, -83.0956051571759},
        {0.0, 0.30520939978292483},
        {0.0, 0.29958748228581955},
        3},
       [](const Host& host) { return force(host, {0, 0}); }},
      {{"action=hisq mass=0.1",
        QL_M,
        3626.642422620088,
        {-31.740848768532636, -4.027531133714877},
        {0.0, 0.074507278796421},
        {0.0, 0.014503823365726948},
        3},
       [](const Host& host) { return force(host, {0, 0}); }},
      {{"action=hisq mass=0.1",
        QL_M,
        3881.9935242184683,
        {-48.9688383769135, -4.376416895280265},
        {0.0, 0.06406511037762802},
        {0.0, 0.06962962608842806},
        3},
       [](const Host& host) { return force(host, {0, 0, charm_epsilon}); }},
      {{"action=hisq mass=0.1",
        QL_M,
        25834.67854272696,
        {-38.72563844759714, -28.436754095705965},
        {0.7205293873191023, 0.10026573554958733},
        {1.0033923491474954, -0.015192309024465597},
        3},
       [](const Host& host) { return asqtad_links(host)[0]; }},
      {{"action=hisq mass=0.1",
        QL_M,
        86.24805957781882,
        {1.5661655284234894, -4.746529992475774},
        {-0.01803343991879436, -0.005609412362046869},
        {0.002166881657070729, 0.013080253278658093},
        3},
       [](const Host& host) { return asqtad_links(host)[1]; }},
      {{"action=hisq mass=0.1",
        QL_M,
        33959.60906538697,
        {17.06561054580449, 12.124496595362295},
        {0.9416332409910143, 0.3645299565532332},
        {1.0800608640389957, -0.25886957041948533},
        3},
       [](const Host& host) { return hisq_links(host, 0)[0]; }},
      {{"action=hisq mass=0.1",
        QL_M,
        47.999999999999986,
        {2.4199250020526977, -1.5258512188457587},
        {-0.033439939006674926, -0.015258625704962281},
        {-0.03946366515085658, 0.008913119907225486},
        3},
       [](const Host& host) { return hisq_links(host, 0)[1]; }},
      {{"action=hisq mass=0.1",
        QL_M,
        31297.242637181644,
        {16.597607847005538, 11.691478309390352},
        {0.9043108868586509, 0.3523219897443227},
        {1.0360018582183728, -0.25278503397565977},
        3},
       [](const Host& host) { return hisq_links(host, charm_epsilon)[0]; }},
      {{"action=hisq mass=0.1",
        QL_M,
        19.771732358832,
        {1.5531151260924259, -0.9792958898088658},
        {-0.021461853174300986, -0.009793031753321907},
        {-0.025327898684815206, 0.005720467095817039},
        3},
       [](const Host& host) { return hisq_links(host, charm_epsilon)[1]; }},
      {{"action=hisq mass=0.1",
        QL_M,
        155098.25466274715,
        {52.146366690531266, -2.872573535386209},
        {0.0, -0.6053301423621072},
        {0.0, 1.4891547970612955},
        3},
       symanzik_force},
  };
}

}  // namespace ql::test
