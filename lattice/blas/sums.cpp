#include "lattice/blas/sums.hpp"

#include <algorithm>

#include "kernels/blas/quotient.hpp"

namespace ql {

AwaitedNumbers::AwaitedNumbers(Lattice& lattice, std::size_t count) : count_(count), lattice_(&lattice) {
  // Room that no handle holds is free. Kernels run in order, so none that is still queued can miss its
  // contents.
  using Room = Lattice::SumSpace::Results;
  std::vector<std::shared_ptr<Room>>& rooms = lattice.sum_space().results;
  auto room = std::ranges::find(rooms, 1, &std::shared_ptr<Room>::use_count);
  if (room == rooms.end()) room = rooms.insert(room, std::make_shared<Room>());
  room_ = *room;
  if (const std::size_t bytes = count * sizeof(Complex); room_->on_device.bytes() < bytes)
    lattice.comm().together([&] {
      *room_ = {Buffer(*lattice.backend().memory, bytes), Buffer(*lattice.device()->staging, bytes)};
    });
}

const std::vector<Complex>& AwaitedNumbers::values() const {
  if (on_device() != nullptr) {
    lattice_->backend().memory->fence();
    values_.assign(room_->on_cpu.as<Complex>(), room_->on_cpu.as<Complex>() + count_);
  }
  return values_;
}

Complexes Sums::operator[](int product) const {
  Complexes result(numbers_.size() / products_);
  for (std::size_t source = 0; source < result.size(); ++source)
    result[source] = (*this)(product, static_cast<int>(source));
  return result;
}

Reals Sums::real(int product) const {
  Reals result(numbers_.size() / products_);
  for (std::size_t source = 0; source < result.size(); ++source)
    result[source] = (*this)(product, static_cast<int>(source)).real();
  return result;
}

Coefficients Sums::quotients(const Complexes& numerators, double second_weight, bool are_real) const {
  ensure(numbers_.size() == numerators.size() * products_ && products_ > (second_weight != 0 ? 1 : 0),
         "each source has a numerator and the sums of its divisor");
  abi::Quotients args{.out = nullptr,
                      .out_on_cpu = nullptr,
                      .numerators = reinterpret_cast<const double*>(&numerators[0]),
                      .sums = numbers_.on_device(),
                      .products = products_,
                      .weights = {1, second_weight},
                      .are_real = are_real};
  if (args.sums != nullptr) {
    AwaitedNumbers results(numbers_.lattice(), numerators.size());
    args.out = results.on_device();
    args.out_on_cpu = results.copy_on_cpu();
    numbers_.lattice().device()->divide(args, {0, std::ssize(numerators)});
    return Coefficients(std::move(results));
  }
  std::vector<Complex> results(numerators.size());
  args.out = reinterpret_cast<double*>(results.data());
  args.sums = reinterpret_cast<const double*>(numbers_.values().data());
  for (std::int64_t source = 0; source < std::ssize(results); ++source) kernels::divide(args, source);
  return Coefficients(AwaitedNumbers(std::move(results)));
}

}  // namespace ql
