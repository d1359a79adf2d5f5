#include "gauge/path_factoring.hpp"

#include <map>
#include <optional>
#include <span>

#include "gauge/path_weights.hpp"

namespace ql {
namespace {

using abi::Operand;
/// A weight for each time slice. If time is periodic, one stands for all.
using Weights = std::vector<double>;

struct Product {
  std::vector<Operand> factors;
  Weights weights;
};

enum class End { right, left };

/// A factor that some products have at one end, with further factors beside it.
struct Shared {
  End end;
  Operand factor;

  static Shared at(End end, const Product& product) {
    return {end, end == End::left ? product.factors.front() : product.factors.back()};
  }
  bool is_in(const Product& product) const {
    const Operand own = at(end, product).factor;
    return product.factors.size() > 1 && own.place == factor.place && own.matrix == factor.matrix &&
           own.adjoint == factor.adjoint;
  }
};

/// Returns the place of an item in a list, to which it is added if it is new.
template <class Item>
int place_of(std::vector<Item>& list, const Item& item) {
  if (std::ranges::count(list, item) == 0) list.push_back(item);
  return static_cast<int>(std::ranges::find(list, item) - list.begin());
}

/// The factor that takes the place of two steps, if there is one. Its place is left for the caller to set.
std::optional<Operand> stored_pair(const Shortcuts& shortcuts, int first, int second) {
  for (int i = 0; i < std::ssize(shortcuts.pairs); ++i) {
    if (shortcuts.pairs[i] == Shortcuts::Pair{first, second}) return Operand{0, axes + i, false};
    if (shortcuts.pairs[i] == Shortcuts::Pair{second ^ 1, first ^ 1}) return Operand{0, axes + i, true};
  }
  return std::nullopt;
}

/// The factors of a path. `far_steps` has a bit for each step that runs along slice N.
std::vector<Operand> factors_of(const Path& path, unsigned far_steps, const Shortcuts& shortcuts,
                                std::vector<Coord>& offsets) {
  std::vector<Operand> factors;
  Coord here = path.start;
  for (std::size_t i = 0; i < path.steps.size();) {
    const int step = path.steps[i];
    const bool is_far = (far_steps >> i & 1) != 0;
    const std::optional<Operand> pair = i + 1 < path.steps.size() && (far_steps >> i & 3) == 0
                                            ? stored_pair(shortcuts, step, path.steps[i + 1])
                                            : std::nullopt;
    Operand factor = pair.value_or(Operand{0, step / 2, step == backward(step / 2)});
    const Coord start = here;
    for (const std::size_t end = i + (pair ? 2 : 1); i < end; ++i)
      here = here + (path.steps[i] < site_matrix(0) ? step_of(path.steps[i])
                     : factor.adjoint               ? -path.span
                                                    : path.span);
    factor.place = is_far ? Operand::far_link : place_of(offsets, factor.adjoint ? here : start);
    factors.push_back(factor);
  }
  return factors;
}

/// A path that runs along slice N has other factors there, and so gives more than one product.
void add_products(std::vector<Product>& products, std::vector<Coord>& offsets, const Path& path,
                  const Geometry& geometry, const Shortcuts& shortcuts) {
  ensure(!path.steps.empty() && path.steps.size() <= abi::longest_path, "a path has one to eight links");
  const int slices = geometry.time_boundary.is_periodic() ? 1 : geometry.global[time_axis];
  std::map<unsigned, Weights> variants;
  for (int t = 0; t < slices; ++t) {
    const auto [weight, far_steps] = placed(path, geometry, t);
    variants.try_emplace(far_steps, slices).first->second[t] = weight;
  }
  for (const auto& [far_steps, weights] : variants)
    products.push_back({factors_of(path, far_steps, shortcuts, offsets), weights});
}

/// The rows that must be multiplied out for the product of these factors.
int rows_needed(std::span<const Operand> factors, const Shortcuts& shortcuts) {
  const auto is_made_of_links = [&](const Operand& factor) {
    if (factor.place == Operand::temporary) return false;
    const int stored = factor.matrix - axes;
    return stored < 0 ||
           (stored < std::ssize(shortcuts.pairs) &&
            std::max(shortcuts.pairs[stored].first, shortcuts.pairs[stored].second) < site_matrix(0));
  };
  return shortcuts.has_unitary_links && factors.size() > 1 && std::ranges::all_of(factors, is_made_of_links)
             ? abi::fewest_rows
             : abi::colours;
}

/// Returns the factor that the most products share. If they share none, it is the last factor of the first
/// product.
Shared most_shared(const std::vector<Product>& products) {
  const auto sharers = [&](const Shared& shared) {
    return std::ranges::count_if(products, [&](const Product& product) { return shared.is_in(product); });
  };
  Shared best = Shared::at(End::right, products.front());
  for (const Product& product : products)
    for (const Shared& other : {Shared::at(End::right, product), Shared::at(End::left, product)})
      if (sharers(other) > sharers(best)) best = other;
  return best;
}

/// Takes out the weights if all the products have the same ones. Otherwise it returns 1 on the slices where any
/// has a weight. Either way a product keeps a zero wherever it had one, so that the kernel can pass over it
/// there.
Weights take_common_weights(std::vector<Product>& products) {
  Weights first = products.front().weights;
  Weights support(first.size());
  for (const Product& product : products)
    for (std::size_t t = 0; t < support.size(); ++t)
      if (product.weights[t] != 0) support[t] = 1;
  if (std::ranges::count(products, first, &Product::weights) < std::ssize(products)) return support;
  for (Product& product : products) product.weights = support;
  return first;
}

/// Takes out of some products all the factors that they share at their ends. Returns the product of those, with
/// the temporary that is to hold the sum of what is left.
Product take_common_ends(std::vector<Product>& products, int temporary) {
  Product outer{{}, take_common_weights(products)};
  std::vector<Operand> right;
  for (const End end : {End::left, End::right})
    for (;;) {
      const Shared shared = Shared::at(end, products.front());
      if (!std::ranges::all_of(products, [&](const Product& product) { return shared.is_in(product); })) break;
      (end == End::left ? outer.factors : right).push_back(shared.factor);
      for (Product& product : products)
        product.factors.erase(end == End::left ? product.factors.begin() : product.factors.end() - 1);
    }
  outer.factors.push_back({Operand::temporary, temporary, false});
  outer.factors.insert(outer.factors.end(), right.rbegin(), right.rend());
  return outer;
}

/// Appends the operations that leave the sum of the products in the temporary `target`. They use only later
/// temporaries besides.
void add_operations(FactoredPaths& list, std::vector<Product> products, int target) {
  for (bool adds = false; !products.empty(); adds = true) {
    const Shared shared = most_shared(products);
    const auto shares = [&](const Product& product) { return shared.is_in(product); };
    Product next = products.front();
    if (std::ranges::count_if(products, shares) > 1) {
      std::vector<Product> rests;
      std::ranges::copy_if(products, std::back_inserter(rests), shares);
      std::erase_if(products, shares);
      next = take_common_ends(rests, target + 1);
      add_operations(list, std::move(rests), target + 1);
    } else {
      products.erase(products.begin());
    }
    const Weights& weights = next.weights;
    const bool by_slice = std::ranges::count(weights, weights[0]) < std::ssize(weights);
    abi::PathOperation operation{.factors = {},
                                 .factor_count = static_cast<int>(next.factors.size()),
                                 .rows = abi::colours,
                                 .target = target,
                                 .adds = adds,
                                 .weight = weights[0],
                                 .slice_weights = by_slice ? place_of(list.rows, weights) : -1,
                                 .output = -1};
    std::ranges::copy(next.factors, operation.factors);
    list.operations.push_back(operation);
  }
}

}  // namespace

FactoredPaths::FactoredPaths(const std::vector<PathSum>& sums, const Geometry& geometry,
                             const Shortcuts& shortcuts) {
  for (int output = 0; output < std::ssize(sums); ++output) {
    std::vector<Product> products;
    for (const Path& path : sums[output]) add_products(products, offsets, path, geometry, shortcuts);
    add_operations(*this, std::move(products), 0);
    if (!sums[output].empty()) operations.back().output = output;
  }
  std::vector<std::pair<int, int>> read;
  for (abi::PathOperation& operation : operations) {
    const std::span factors(operation.factors, operation.factor_count);
    operation.rows = rows_needed(factors, shortcuts);
    for (Operand& operand : factors) {
      if (operand.place < 0) continue;
      const auto known = std::ssize(read);
      operand.number = place_of(read, {operand.place, operand.matrix});
      operand.is_new = operand.number == known;
    }
  }
}

}  // namespace ql
