// Options are "key=value" words. Each is checked against a table of the valid keys and values when it is set.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/coord.hpp"
#include "base/error.hpp"

namespace ql {

enum class OptionType {
  choice,
  integer,
  real,
  four_integers,  // 1,1,2,2 or 16x16x16x32
  four_reals,
  integers,  // Up to most_in_list numbers, with commas between them.
  reals,
  order,   // All the choices in any order, with commas between them.
  subset,  // Some of the choices, with commas between them.
  path,
  text,
};

constexpr int most_in_list = 16;

struct OptionSpec {
  std::string_view key;
  OptionType type;
  std::string_view fallback;  ///< The default as a user would type it; empty if there is none.
  std::string_view help;
  /// The valid values, separated by '|'. A numeric option that has choices must equal one of them.
  std::string_view choices{};
  double least = std::numeric_limits<double>::lowest();
  double most = std::numeric_limits<double>::max();
};

/// The options of one kind of object, such as a solver.
struct OptionTable {
  std::string_view subject;  ///< What messages call the object, such as "solver".
  std::span<const OptionSpec> specs;
};

/// The valid values of a key that the table has.
std::vector<std::string_view> choices_of(const OptionTable& table, std::string_view key);

/// Describes the values that an option accepts, as in "one of on, off".
std::string accepted_values(const OptionSpec& spec);

struct OptionWord {
  /// The key is in lower case, and each '-' in it is replaced by '_'.
  std::string key;
  std::string value;
};

/// Removes the first "key=value" word from `words`, with the blanks after it, and returns the word. The value
/// is empty if "key=" is followed by a blank and then by another key or a #.
OptionWord take_word(std::string_view& words);

/// Holds values for the keys of a table. Setters refuse an unknown key or a bad value, and say what is valid.
class Options {
 public:
  explicit Options(const OptionTable& table, std::string_view words = {});

  /// Sets every "key=value" word. Case and blanks matter only in a path or a text, which may be quoted.
  void parse(std::string_view words);
  void set(std::string_view key, std::string_view text);
  /// The key may name one component of an option with four values, as twist_x does.
  void set(std::string_view key, double number);
  void unset(std::string_view key);
  /// Returns a copy in which `words` override the table's defaults. Values that have been given are kept.
  Options with_defaults(std::string_view words) const;

  /// Whether the key has a value, either given or by default. The getters refuse a key that has none.
  bool has(std::string_view key) const;
  /// Refuses if the key has no value.
  void require(std::string_view key) const { value(key); }
  /// Whether the key has a value that was set explicitly, and not taken from the defaults.
  bool given(std::string_view key) const { return has(key) && value(key).given; }
  /// The first key in the table that has been given, if any has.
  std::optional<std::string_view> first_given() const;
  const OptionTable& table() const { return table_; }
  /// The value of a choice, a path or a text.
  const std::string& text(std::string_view key) const;
  bool is(std::string_view key, std::string_view choice) const { return text(key) == choice; }
  /// Returns the index in `names` of the key's value.
  std::ptrdiff_t place_among(std::string_view key, std::span<const std::string_view> names) const;
  /// Returns the meaning that `meanings` pairs with the key's value.
  template <class Meaning>
  Meaning pick(std::string_view key,
               std::initializer_list<std::pair<std::string_view, Meaning>> meanings) const {
    const auto* const found =
        std::ranges::find(meanings, text(key), &std::pair<std::string_view, Meaning>::first);
    ensure(found != meanings.end(), "every choice of an option has a meaning");
    return found->second;
  }
  /// For an order or a subset, returns the index of each of its words among the option's choices.
  std::vector<int> places(std::string_view key) const;
  double real(std::string_view key) const { return value(key).numbers[0]; }
  std::int64_t integer(std::string_view key) const { return static_cast<std::int64_t>(real(key)); }
  /// For a key without a default, whose values fit an int.
  std::optional<int> optional_integer(std::string_view key) const {
    return has(key) ? std::optional(static_cast<int>(real(key))) : std::nullopt;
  }
  const std::array<double, axes>& four_reals(std::string_view key) const { return value(key).numbers; }
  Coord four_integers(std::string_view key) const;
  std::vector<double> list(std::string_view key) const;

  /// Returns the key's value in a standard spelling, which does not depend on how the value was typed.
  std::string spelling(std::string_view key) const;
  bool is_default(std::string_view key) const;
  /// Returns all values as one string in a standard spelling, so that two sets of options can be compared.
  std::string canonical() const;

 private:
  struct Value {
    std::string text;
    std::array<double, axes> numbers{};
    bool given = true;
  };

  std::optional<std::size_t> find(std::string_view key) const;
  std::size_t index(std::string_view key) const;
  const Value& value(std::string_view key) const;

  OptionTable table_;
  std::vector<std::optional<Value>> values_;
};

}  // namespace ql
