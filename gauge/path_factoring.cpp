#include "gauge/path_factoring.hpp"

#include <map>
#include <set>
#include <tuple>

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

  bool is_in(const Product& product) const {
    const Operand& own = end == End::left ? product.factors.front() : product.factors.back();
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

/// A path that runs along slice N has other factors there, and so gives more than one product.
void add_products(std::vector<Product>& products, std::vector<Coord>& offsets, const Path& path,
                  const Geometry& geometry) {
  ensure(!path.steps.empty() && path.steps.size() <= abi::path_temporaries, "a path has one to eight links");
  const int slices = geometry.time_boundary.is_periodic() ? 1 : geometry.global[time_axis];
  std::map<unsigned, Weights> variants;
  for (int t = 0; t < slices; ++t) {
    const auto [weight, far_steps] = placed(path, geometry, t);
    variants.try_emplace(far_steps, slices).first->second[t] = weight;
  }
  for (const auto& [far_steps, weights] : variants) {
    std::vector<Operand> factors;
    factors.reserve(path.steps.size());
    Coord here = path.start;
    for (const int direction : path.steps) {
      const bool against = direction == backward(direction / 2);
      const bool is_far = (far_steps >> factors.size() & 1) != 0;
      const Coord next = direction < site_matrix(0) ? here + step_of(direction) : here;
      factors.push_back({is_far ? Operand::far_link : place_of(offsets, against ? next : here), direction / 2,
                         against, false});
      here = next;
    }
    products.push_back({factors, weights});
  }
}

/// Returns the factor that the most products share. If they share none, it is the last factor of the first
/// product.
Shared most_shared(const std::vector<Product>& products) {
  const auto sharers = [&](const Shared& shared) {
    return std::ranges::count_if(products, [&](const Product& product) { return shared.is_in(product); });
  };
  Shared best{End::right, products.front().factors.back()};
  for (const Product& product : products)
    for (const Shared& other :
         {Shared{End::right, product.factors.back()}, {End::left, product.factors.front()}})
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

/// Appends the operations that leave the sum of the products in the temporary `target`. They use only later
/// temporaries besides.
void add_operations(FactoredPaths& list, std::vector<Product> products, int target) {
  for (bool adds = false; !products.empty(); adds = true) {
    abi::PathOperation operation{.left = products.front().factors.front(),
                                 .right = {Operand::none, 0, false, false},
                                 .target = target,
                                 .adds = adds,
                                 .weight = 0,
                                 .slice_weights = -1,
                                 .output = -1};
    Weights weights = products.front().weights;
    if (products.front().factors.size() == 1) {
      products.erase(products.begin());
    } else {
      const Shared shared = most_shared(products);
      const auto shares = [&](const Product& product) { return shared.is_in(product); };
      std::vector<Product> rests;
      std::ranges::copy_if(products, std::back_inserter(rests), shares);
      std::erase_if(products, shares);
      for (Product& rest : rests)
        rest.factors.erase(shared.end == End::left ? rest.factors.begin() : rest.factors.end() - 1);
      weights = take_common_weights(rests);
      Operand rest = rests.front().factors.front();
      if (rests.size() > 1 || rests.front().factors.size() > 1) {
        rest = {Operand::temporary, target + 1, false, false};
        add_operations(list, std::move(rests), target + 1);
      }
      std::tie(operation.left, operation.right) =
          shared.end == End::left ? std::pair(shared.factor, rest) : std::pair(rest, shared.factor);
    }
    operation.weight = weights[0];
    if (std::ranges::count(weights, weights[0]) < std::ssize(weights))
      operation.slice_weights = place_of(list.rows, weights);
    list.operations.push_back(operation);
  }
}

}  // namespace

FactoredPaths::FactoredPaths(const std::vector<PathSum>& sums, const Geometry& geometry) {
  for (int output = 0; output < std::ssize(sums); ++output) {
    std::vector<Product> products;
    for (const Path& path : sums[output]) add_products(products, offsets, path, geometry);
    add_operations(*this, std::move(products), 0);
    if (!sums[output].empty()) operations.back().output = output;
  }
  std::set<std::pair<int, int>> read;
  for (abi::PathOperation& operation : operations)
    for (Operand* operand : {&operation.left, &operation.right})
      operand->is_new = read.emplace(operand->place, operand->matrix).second;
}

}  // namespace ql
