#include "hosts/milc/state.hpp"

#include <cstdlib>
#include <utility>

// MILC's own description of its layout. A program other than MILC need not have these.
extern "C" {
[[gnu::weak]] const int* get_logical_coordinate();
[[gnu::weak]] std::size_t node_index(int x, int y, int z, int t);
}

namespace ql::hosts::milc {
namespace {

const void* communicator = nullptr;
// The state is destroyed only by qudaFinalize, since that is collective and an exit may not be.
State* present = nullptr;
std::map<void*, std::size_t> lent_blocks;
std::multimap<std::size_t, void*> spare_blocks;

Four four_of(const int* numbers) { return {numbers[0], numbers[1], numbers[2], numbers[3]}; }

std::size_t complex_bytes(int precision) {
  return precision == 1 ? sizeof(std::complex<float>) : sizeof(std::complex<double>);
}

void require_usual_order(const Ranks& ranks) {
  for (std::int64_t site = 0; site < ranks.sites(); ++site) {
    Four x = ranks.origin();
    for (std::int64_t axis = 0, rest = site; axis < 4; rest /= ranks.extent()[axis++])
      x[axis] += static_cast<int>(rest % ranks.extent()[axis]);
    const std::int64_t expected = (site + (x[0] + x[1] + x[2] + x[3]) % 2 * ranks.sites()) / 2;
    if (node_index(x[0], x[1], x[2], x[3]) != static_cast<std::size_t>(expected))
      stop(
          "MILC does not order its sites as layout_hyper_prime does, which is the only layout that the adapter "
          "knows");
  }
}

}  // namespace

State::State(const QudaLayout_t& given, const void* comm)
    : ranks(comm, four_of(given.latsize), four_of(given.machsize),
            &get_logical_coordinate != nullptr ? get_logical_coordinate() : nullptr),
      matrices(ranks.sites() * link_numbers) {
  if (&node_index != nullptr) require_usual_order(ranks);
}

const ql_layout* State::layout(int precision, Phases phases, std::size_t link_stride) {
  const std::string options = fmt::format(
      "preset=milc separate=fields precision={} link_site_stride={} {}", 32 * precision,
      link_stride > 0 ? link_stride : link_numbers * complex_bytes(precision),
      phases == Phases::removed ? "link_boundary=1,1,1,-1 link_phases=milc" : "link_boundary=1,1,1,1");
  if (!layouts_.contains(options)) layouts_.emplace(options, make_layout(ranks.lattice(), options));
  return layouts_.at(options).get();
}

LinkArray State::links_at(int precision, const void* links, Phases phases) {
  return {layout(precision, phases), const_cast<void*>(links),
          ranks.sites() * link_numbers * complex_bytes(precision)};
}

void* State::half_of(int precision, void* field, QudaParity parity) const {
  return static_cast<std::byte*>(field) +
         (parity == QUDA_ODD_PARITY ? ranks.sites() / 2 * 3 * complex_bytes(precision) : 0);
}

void State::warn(std::string_view message) const {
  if (ranks.is_first()) fmt::print(stderr, "quarkline: warning: {}\n", message);
}

State& state() {
  if (present == nullptr) stop("qudaInit has not been called");
  return *present;
}

}  // namespace ql::hosts::milc

using namespace ql::hosts::milc;

void qudaSetMPICommHandle(void* comm) { communicator = comm; }

void qudaInit(QudaInitArgs_t arguments) {
  if (present == nullptr) present = new State(arguments.layout, communicator);
}

void qudaFinalize() {
  delete present;
  present = nullptr;
  for (const auto& [bytes, block] : std::exchange(spare_blocks, {})) std::free(block);
}

// MILC frees its links and allocates them again at every step. A freed block is kept for the next request of
// its size, which spares the system from clearing its pages each time. MILC asks for only a few different
// sizes.
void* qudaAllocatePinned(size_t bytes) {
  void* block = nullptr;
  if (const auto found = spare_blocks.find(bytes); found != spare_blocks.end()) {
    block = spare_blocks.extract(found).mapped();
  } else {
    block = std::malloc(bytes);
  }
  if (block != nullptr) lent_blocks[block] = bytes;
  return block;
}

void qudaFreePinned(void* data) {
  if (const auto lent = lent_blocks.extract(data)) spare_blocks.emplace(lent.mapped(), data);
}
