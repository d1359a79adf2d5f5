#include "options/layout_state.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "options/settings.hpp"

namespace ql {
namespace {

struct Preset {
  std::string_view name;
  /// Whether the application may have multiplied boundary signs into its links by the time that it passes them.
  bool folds_signs;
  std::string_view words;
};

constexpr Preset presets[] = {
    {"plain", false, ""},
    {"milc", true, "site_order=even-first projector=plus"},
    {"chroma", true, "site_order=even-first separate=directions"},
    {"tmlqcd", false, "axis_order=t,x,y,z direction_order=t,x,y,z link_site_order=lexical basis=tmlqcd"},
    {"openqcd", true,
     "axis_order=t,x,y,z direction_order=t,x,y,z site_order=table link_sites=odd basis=tmlqcd"},
    {"cps", true, "site_order=odd-first link_site_order=even-first link_order=site,direction,column,row"},
    {"bqcd", true,
     "site_order=even-first spinor_order=field,site,colour,spin link_order=direction,site,column,row "
     "basis=ukqcd"},
    {"doi", false, "link_order=direction,site,column,row basis=tmlqcd"},
    {"duerr", false, "spinor_order=site,field,spin,colour link_order=site,direction,column,row basis=duerr"},
};

const Preset& preset_of(const Options& layout) {
  const auto* const found = std::ranges::find(presets, layout.text("preset"), &Preset::name);
  ensure(found != std::end(presets), "every preset is described");
  return *found;
}

Options preset_defaults(const Options& given, const Coord& box) {
  std::string words(preset_of(given).words);
  if (given.is("preset", "bqcd")) {
    // In BQCD, the array of each parity has its fastest axis halved, and has room for a halo on every side.
    Coord half = box;
    half[given.places("axis_order").back()] /= 2;
    words += fmt::format(" padding={}", volume(half + Coord{2, 2, 2, 2}) - volume(half));
  }
  return given.with_defaults(words);
}

bool is_separate(const Options& layout, std::string_view index) {
  const auto names = [](const Options& options, std::string_view word) {
    return std::ranges::count(split(options.text("separate"), ","), word) > 0;
  };
  return names(layout, index) ||
         (!names(layout, "none") && names(Options(options::layout, preset_of(layout).words), index));
}

std::array<int, 4> order_of(const Options& layout, std::string_view key) {
  const std::vector<int> places = layout.places(key);
  return {places[0], places[1], places[2], places[3]};
}

}  // namespace

LayoutState::LayoutState(const Geometry& geometry, const Options& given)
    : geometry_(&geometry),
      given_(given),
      options_(preset_defaults(given, geometry.local)),
      gammas_(gammas_of(basis_of(options_))) {
  derive();
}

ArrayLayout LayoutState::array_layout(std::string_view prefix,
                                      std::initializer_list<std::string_view> strides) const {
  const auto own_or_shared = [&](const std::string& key) {
    return options_.has(std::string(prefix) + key) ? std::string(prefix) + key : key;
  };
  ArrayLayout array{.precision = precision_of(options_.integer("precision"))};
  array.sites = {.kind = options_.pick<SiteOrder::Kind>(own_or_shared("site_order"),
                                                        {{"lexical", SiteOrder::Kind::lexical},
                                                         {"even-first", SiteOrder::Kind::even_first},
                                                         {"odd-first", SiteOrder::Kind::odd_first},
                                                         {"table", SiteOrder::Kind::table}}),
                 .axis_order = order_of(options_, "axis_order"),
                 .padding = options_.integer(own_or_shared("padding")),
                 .table = table_,
                 .half_length = options_.has("half_length") ? options_.integer("half_length") : 0};
  std::ranges::transform(strides, array.strides.begin(),
                         [&](std::string_view key) { return options_.has(key) ? options_.integer(key) : 0; });
  array.separate_parities = is_separate(options_, "parities");
  return array;
}

void LayoutState::derive() {
  spinors_.array = array_layout("", {"site_stride", "field_stride", "spin_stride", "colour_stride"});
  spinors_.array.order = order_of(options_, "spinor_order");
  spinors_.array.separate_slots = is_separate(options_, "fields");
  spinors_.array.s_outside = options_.is("s_order", "outer");
  spinors_.array.s_stride = options_.has("s_stride") ? options_.integer("s_stride") : 0;
  spinors_.array.separate_s = is_separate(options_, "s");
  spinors_.basis = change_of_basis(gammas_, projector_of(options_));
  for (int axis = 0; axis < axes; ++axis)
    spinors_.spread[axis] = options_.four_reals("spread")[axis] + options_.four_reals("link_spread")[axis];

  links_.array = array_layout("link_", {"link_site_stride", "direction_stride", "row_stride", "column_stride"});
  links_.array.order = order_of(options_, "link_order");
  links_.array.separate_slots = is_separate(options_, "directions");
  if (links_.array.sites.kind == SiteOrder::Kind::lexical) links_.array.separate_parities = false;
  links_.direction_order = order_of(options_, "direction_order");
  links_.sites = sites_of(options_.text("link_sites"));
  links_.boundary = boundary_phases(options_.four_reals("link_boundary"), options_.four_reals("link_twist"));
  links_.staggered = options_.pick<StaggeredPhases>(
      "link_phases",
      {{"none", StaggeredPhases::none}, {"plain", StaggeredPhases::plain}, {"milc", StaggeredPhases::milc}});
  links_.signs_stated = given_.given("link_boundary");
  links_.spread = options_.four_reals("link_spread");
}

const LinkLayout& LayoutState::links() const {
  if (preset_of(options_).folds_signs && !given_.given("link_boundary"))
    refuse(
        "preset={} needs link_boundary: 1,1,1,-1 if the links already hold the antiperiodic sign, and 1,1,1,1 "
        "if they hold none",
        options_.text("preset"));
  return links_;
}

LayoutState LayoutState::with_options(const Options& given) const {
  LayoutState changed = *this;
  changed.given_ = given;
  changed.options_ = preset_defaults(given, geometry_->local);
  changed.derive();
  return changed;
}

LayoutState LayoutState::with_sites(const int* table, int base) const {
  LayoutState changed = *this;
  changed.table_ = std::make_shared<SiteTable>(*geometry_, spinors_.array.sites.axis_order,
                                               std::span(table, volume(geometry_->local)), base);
  // A table that is given for the links alone leaves the spinors as they are.
  if (!given_.given("link_site_order") || !given_.is("link_site_order", "table"))
    changed.given_.set("site_order", "table");
  return changed.with_options(changed.given_);
}

LayoutState LayoutState::with_gammas(const Gammas& gammas) const {
  LayoutState changed = *this;
  changed.gammas_ = gammas;
  changed.derive();
  return changed;
}

}  // namespace ql
