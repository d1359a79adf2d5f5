#include "operators/staggered/fat_links.hpp"

namespace ql {

class FatLinks::Gradients final : public DeferredForce {
 public:
  explicit Gradients(std::shared_ptr<FatLinks> links) : links_(std::move(links)) {}

  MatrixSpan by(By which) {
    std::optional<MatrixLoan>& sum = sums_[static_cast<int>(which)];
    if (!sum) zero(sum.emplace(links_->workspace_.borrow(matrix_shape(axes))));
    return *sum;
  }

  void add_to(MatrixSpan force) override {
    const Improvement& improvement = links_->improvement_;
    Workspace& workspace = links_->workspace_;
    for (const std::optional<MatrixLoan>& sum : sums_)
      if (sum)
        run_at_sites(*sum, force.lattice().backend().sites->sign_matrices,
                     {sum->data(), signs_of(links_->phases_)});
    const MatrixView base = links_->base().links();
    const MatrixView thin = links_->thin_->links();
    const MatrixSpan by_base = by(By::base);
    add_fattening_gradient(by_base, base, by(By::fat), improvement.last, workspace);
    if (sums_[static_cast<int>(By::products)])
      add_three_link_gradient(by_base, base, by(By::products), workspace);
    if (!improvement.first) return add_force_of_gradient(force, by_base, thin);

    pull_back_unitarisation(by_base, links_->first_fattening(), improvement.force_filter);
    const MatrixSpan by_thin = by(By::fat);
    zero(by_thin);
    add_fattening_gradient(by_thin, thin, by_base, *improvement.first, workspace);
    add_force_of_gradient(force, by_thin, thin);
  }

 private:
  std::shared_ptr<FatLinks> links_;
  std::array<std::optional<MatrixLoan>, 3> sums_;
};

FatLinks::FatLinks(std::shared_ptr<const GaugeField> thin, const Improvement& improvement,
                   StaggeredPhases phases, Compression compression)
    : thin_(std::move(thin)),
      improvement_(improvement),
      phases_(phases),
      compression_(compression),
      workspace_(thin_->lattice()),
      w_(thin_->lattice()) {}

MatrixView FatLinks::first_fattening() {
  return MatrixView(v_.get(thin_->lattice(), matrix_shape(axes), thin_->version(), [&](FieldSpan v) {
    fatten(MatrixSpan(v), thin_->links(), improvement_.first.value_or(Fattening{}), workspace_);
    MatrixField w(v.lattice(), v.shape());
    unitarise(w, MatrixView(v));
    w_.adopt(std::move(w));
  }));
}

const GaugeField& FatLinks::base() {
  if (!improvement_.first) return *thin_;
  first_fattening();
  return w_;
}

MatrixView FatLinks::fat() {
  return MatrixView(fat_.get(thin_->lattice(), matrix_shape(axes), thin_->version(), [&](FieldSpan fat) {
    fatten(MatrixSpan(fat), base().links(), improvement_.last, workspace_);
  }));
}

std::shared_ptr<StaggeredLinks> FatLinks::one_link_term(double added) {
  std::erase_if(one_link_terms_, [](const auto& entry) { return entry.second.expired(); });
  if (const auto known = one_link_terms_[added].lock()) return known;
  const auto source = [self = shared_from_this(), added](FunctionRef<void(MatrixView)> use) {
    if (added == 0) return use(self->improvement_.last == Fattening{} ? self->base().links() : self->fat());
    const MatrixLoan sum(self->workspace_.borrow(matrix_shape(axes)));
    copy(sum, self->fat());
    combine(sum, 1, added, self->base().links());
    use(sum);
  };
  auto made = std::make_shared<StaggeredLinks>(thin_, source, StaggeredReach::one_link, phases_, compression_);
  one_link_terms_[added] = made;
  return made;
}

std::shared_ptr<StaggeredLinks> FatLinks::three_link_term() {
  if (const auto known = three_link_term_.lock()) return known;
  const auto source = [self = shared_from_this()](FunctionRef<void(MatrixView)> use) {
    use(self->base().links());
  };
  auto made =
      std::make_shared<StaggeredLinks>(thin_, source, StaggeredReach::three_links, phases_, compression_);
  three_link_term_ = made;
  return made;
}

std::shared_ptr<StaggeredLinks> FatLinks::long_term(const std::shared_ptr<const GaugeField>& gauge) const {
  const auto source = [gauge](FunctionRef<void(MatrixView)> use) { use(gauge->links()); };
  return std::make_shared<StaggeredLinks>(gauge, source, StaggeredReach::long_link, phases_, compression_);
}

MatrixSpan FatLinks::gradient(QuarkForce& force, By links) {
  thin_->lattice().require_sound(KernelFamily::fattening);
  std::unique_ptr<DeferredForce>& kept = force.deferred(this);
  if (!kept) kept = std::make_unique<Gradients>(shared_from_this());
  return dynamic_cast<Gradients&>(*kept).by(links);
}

}  // namespace ql
