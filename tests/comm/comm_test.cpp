#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <random>
#include <thread>

#include "comm/exact_sum.hpp"
#include "comm/overlap.hpp"
#include "comm/rank_grid.hpp"
#include "tests/support/catch.hpp"

using namespace ql;

namespace {

double exact(const std::vector<double>& terms) {
  std::array<ExactSum, 2> halves;
  for (std::size_t i = 0; i < terms.size(); ++i) halves[i % 2].add(terms[i]);
  halves[0].merge(halves[1]);
  return halves[0].value();
}

/// Arrives only after it has been tested some number of times, as a large MPI message does.
struct SlowExchange final : HaloExchange {
  void* message(std::size_t /*route*/) const override { return nullptr; }
  const void* halo() const override { return nullptr; }
  void open() override { note_thread(); }
  void send() override {
    note_thread();
    packed_at_send = packed;
    if (broken) fail(Status::internal_error, "the wire is cut");
  }
  bool test() override {
    note_thread();
    arrived = --tests_left <= 0;
    return arrived;
  }
  void close() override { note_thread(); }
  void note_thread() { foreign_thread = foreign_thread || std::this_thread::get_id() != owner; }

  std::thread::id owner = std::this_thread::get_id();
  std::atomic<int> packed = 0;
  std::atomic<bool> arrived = false;
  int packed_at_send = 0, tests_left = 5;
  bool foreign_thread = false, broken = false;
};

}  // namespace

TEST_CASE("an exact sum loses nothing, in any order", "[comm]") {
  CHECK(exact({1e300, 1, -1e300, 0x1p-40}) == 1 + 0x1p-40);
  CHECK(exact({5e-324, 5e-324, -1, 1}) == 1e-323);
  CHECK(exact({-3.5, 1.25}) == -2.25);
  CHECK(exact({1.7e308, 1.7e308, -1.7e308}) == 1.7e308);
  CHECK(std::isnan(exact({1, HUGE_VAL})));

  std::mt19937 engine(1);
  std::vector<double> terms{0.1};
  for (int i = 0; i < 2000; ++i) {
    terms.push_back(std::ldexp(std::uniform_real_distribution(-1.0, 1.0)(engine),
                               static_cast<int>(engine() % 2000) - 1000));
    terms.push_back(-terms.back());
  }
  std::ranges::shuffle(terms, engine);
  CHECK(exact(terms) == 0.1);
}

TEST_CASE("the chosen rank grid splits t first and keeps vectors full", "[comm]") {
  CHECK(choose_ranks({16, 16, 16, 32}, 2) == Coord{1, 1, 1, 2});
  CHECK(choose_ranks({6, 6, 6, 6}, 3) == Coord{1, 1, 1, 3});
  CHECK(choose_ranks({8, 2, 2, 2}, 32) == Coord{4, 2, 2, 2});
  CHECK(volume(choose_ranks({64, 64, 64, 128}, 4096)) == 4096);
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "no grid of 5 ranks", choose_ranks({8, 8, 8, 8}, 5));
  REQUIRE_ERROR(QL_INVALID_ARGUMENT, "no grid of 16 ranks", choose_ranks({2, 2, 2, 2}, 16));
}

TEST_CASE("every part is done once, even with fewer threads than were asked for", "[comm]") {
  const Team team(4, GENERATE(Progress::poll, Progress::thread));
  std::vector<int> visits(team.parts());
  // Nested regions get one thread.
#pragma omp parallel num_threads(2)
#pragma omp master
  team.for_each_part([&](int part) { ++visits[part]; });
  team.for_each_part([&](int part) { ++visits[part]; });
  CHECK(visits == std::vector(team.parts(), 2));
}

TEST_CASE("the engine sends after packing, polls during the interior, and keeps the boundary waiting",
          "[comm]") {
  const int threads = GENERATE(1, 3);
  const Team team(threads, GENERATE(Progress::poll, Progress::thread));
  std::vector<PartSteps> parts;
  for (std::int64_t first = 0; std::ssize(parts) < team.parts(); first += 210)
    parts.push_back({{first, first + 200}, {first + 200, first + 210}});
  SlowExchange exchange;
  std::vector<int> done(210 * parts.size());
  std::atomic<int> early_boundary = 0;
  std::atomic<int> interior_after_arrival = 0;
  const auto pack = [&](int) { ++exchange.packed; };
  const auto compute = [&](int part, Range steps) {
    for (std::int64_t step = steps.begin; step < steps.end; ++step) ++done[step];
    if (steps.begin == parts[part].boundary.begin && steps.begin < steps.end && !exchange.arrived)
      ++early_boundary;
    if (steps.begin < parts[part].boundary.begin && exchange.arrived) ++interior_after_arrival;
  };
  SweepTimes times;
  run_overlapped(team, exchange, {parts, pack, compute}, times);
  CHECK(exchange.packed_at_send == team.parts());
  CHECK(done == std::vector(done.size(), 1));
  CHECK(early_boundary == 0);
  CHECK_FALSE(exchange.foreign_thread);
  if (team.parts() == threads) CHECK(interior_after_arrival > 0);

  SlowExchange cut;
  cut.broken = true;
  REQUIRE_ERROR(QL_INTERNAL_ERROR, "the wire is cut", run_overlapped(team, cut, {parts, pack, compute}, times));
}
