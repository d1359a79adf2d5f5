#include "hmc/rational/rational_function.hpp"

#include "base/error.hpp"

namespace ql {

double RationalFunction::operator()(double x) const {
  double product = scale;
  for (std::size_t l = 0; l < poles.size(); ++l) product *= (x + zeros[l]) / (x + poles[l]);
  return product;
}

std::vector<double> RationalFunction::residues() const {
  std::vector<double> all = partial_fractions(zeros, poles);
  for (double& residue : all) residue *= scale;
  return all;
}

RationalFunction RationalFunction::of_sum(double shift) const {
  RationalFunction moved = *this;
  for (double& zero : moved.zeros) zero += shift;
  for (double& pole : moved.poles) pole += shift;
  return moved;
}

RationalFunction RationalFunction::of_ratio(double above, double below) const {
  RationalFunction mapped{(*this)(1)};
  for (const double zero : zeros) mapped.zeros.push_back((above + zero * below) / (1 + zero));
  for (const double pole : poles) mapped.poles.push_back((above + pole * below) / (1 + pole));
  return mapped;
}

std::vector<double> partial_fractions(const std::vector<double>& above, const std::vector<double>& below) {
  std::vector<double> residues(below.size(), 1);
  for (std::size_t l = 0; l < below.size(); ++l)
    for (std::size_t j = 0; j < below.size(); ++j)
      residues[l] *= (above[j] - below[l]) / (j == l ? 1 : below[j] - below[l]);
  return residues;
}

void refuse_range(double accuracy, double least, double most) {
  fail(Status::singular, "no rational function reaches {:.0e} on the spectrum from {:.2e} to {:.2e}", accuracy,
       least, most);
}

}  // namespace ql
