// Holds what an application has said about its arrays, and the layouts that follow from it.
#pragma once

#include <memory>

#include "base/options.hpp"
#include "lattice/layout/application_spinors.hpp"
#include "lattice/layout/link_layout.hpp"

namespace ql {

class LayoutState {
 public:
  /// The geometry must outlive this object.
  LayoutState(const Geometry& geometry, const Options& given);

  const Options& given() const { return given_; }
  /// The given options, completed by the preset's values.
  const Options& options() const { return options_; }
  const Gammas& gammas() const { return gammas_; }

  const SpinorLayout& spinors() const { return spinors_; }
  /// Refuses if the preset is for an application that may fold boundary signs into its links, and link_boundary
  /// has not been given.
  const LinkLayout& links() const;
  const LinkLayout& unchecked_links() const { return links_; }

  /// Each of these returns a changed copy, so that an error leaves the original as it was.
  LayoutState with_options(const Options& given) const;
  LayoutState with_sites(const int* table, int base) const;
  LayoutState with_gammas(const Gammas& gammas) const;

 private:
  void derive();
  ArrayLayout array_layout(std::string_view prefix, std::initializer_list<std::string_view> strides) const;

  const Geometry* geometry_;
  Options given_, options_;
  std::shared_ptr<const SiteTable> table_;
  Gammas gammas_;
  SpinorLayout spinors_;
  LinkLayout links_;
};

}  // namespace ql
