#include "arch/gpu/residency.hpp"

#include <algorithm>
#include <cstring>

namespace ql::arch::QL_TARGET {

void Residency::add(void* data, std::size_t bytes, bool movable) {
  if (movable) fields_.emplace(reinterpret_cast<std::uintptr_t>(data) + bytes, Entry{data, bytes});
  allocated_ += bytes;
  on_device_ += movable ? 0 : bytes;
}

void Residency::remove(void* data, std::size_t bytes) {
  const auto field = fields_.extract(reinterpret_cast<std::uintptr_t>(data) + bytes);
  allocated_ -= bytes;
  if (field.empty() || field.mapped().is_on_device) on_device_ -= bytes;
  if (!field.empty()) std::erase(wanted_, &field.mapped());
}

std::size_t Residency::shortfall(std::size_t bytes) const {
  return bytes - std::min(bytes, capacity_ - std::min(capacity_, allocated_));
}

void Residency::look_through(std::span<const std::byte> arguments) {
  for (std::uintptr_t word = 0; arguments.size() >= sizeof word; arguments = arguments.subspan(sizeof word)) {
    std::memcpy(&word, arguments.data(), sizeof word);
    const auto found = word != 0 ? fields_.upper_bound(word) : fields_.end();
    if (found == fields_.end() || word < found->first - found->second.bytes) continue;
    Entry& field = found->second;
    if (!field.is_on_device && field.last_launch != launch_) wanted_.push_back(&field);
    field.last_launch = launch_;
  }
}

void Residency::prepare_launch(Move move) {
  for (Entry* const field : wanted_) {
    if (!make_room(field->bytes, move)) continue;
    move(field->data, field->bytes, Destination::device);
    field->is_on_device = true;
    on_device_ += field->bytes;
  }
  wanted_.clear();
  ++launch_;
}

bool Residency::make_room(std::size_t bytes, Move move) {
  while (on_device_ + bytes > capacity_) {
    Entry* oldest = nullptr;
    for (auto& [end, field] : fields_)
      if (field.is_on_device && field.last_launch < (oldest != nullptr ? oldest->last_launch : launch_))
        oldest = &field;
    if (oldest == nullptr) return false;
    move(oldest->data, oldest->bytes, Destination::cpu);
    oldest->is_on_device = false;
    on_device_ -= oldest->bytes;
  }
  return true;
}

}  // namespace ql::arch::QL_TARGET
