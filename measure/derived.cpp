#include "measure/derived.hpp"

#include "base/error.hpp"

namespace ql {

Estimate Derived::estimate() const {
  Estimate found = estimate_at_least(fluctuations);
  found.mean = value;
  return found;
}

void Derived::add(double factor, const Derived& other) {
  value += factor * other.value;
  fluctuations.resize(other.fluctuations.size());
  for (std::size_t i = 0; i < fluctuations.size(); ++i) fluctuations[i] += factor * other.fluctuations[i];
}

std::vector<Derived> derive(const Samples& samples, FunctionOfMeans function) {
  ensure(!samples.empty(), "an ensemble has a configuration");
  const auto count = static_cast<double>(samples.size());
  std::vector<double> means(samples[0].size());
  for (const std::vector<double>& sample : samples) {
    ensure(sample.size() == means.size(), "all configurations have the same measurements");
    for (std::size_t k = 0; k < means.size(); ++k) means[k] += sample[k];
  }
  for (double& mean : means) mean /= count;

  std::vector<Derived> all;
  for (const double value : function(means)) all.push_back({value, std::vector<double>(samples.size())});
  if (samples.size() == 1) return all;
  std::vector<double> of_others(means.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    for (std::size_t k = 0; k < means.size(); ++k)
      of_others[k] = means[k] - (samples[i][k] - means[k]) / (count - 1);
    const std::vector<double> values = function(of_others);
    for (std::size_t k = 0; k < all.size(); ++k)
      all[k].fluctuations[i] = (count - 1) * (all[k].value - values[k]);
  }
  return all;
}

std::vector<Derived> means_of(const Samples& samples) {
  return derive(samples, [](const std::vector<double>& means) { return means; });
}

}  // namespace ql
