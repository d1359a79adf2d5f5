#include "base/options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ql {
namespace {

constexpr std::size_t longest_text = 255;

bool is_list(OptionType type) { return type == OptionType::order || type == OptionType::subset; }
bool has_four(OptionType type) { return type == OptionType::four_integers || type == OptionType::four_reals; }
bool has_several(OptionType type) { return type == OptionType::integers || type == OptionType::reals; }
bool is_whole(OptionType type) {
  return type == OptionType::integer || type == OptionType::four_integers || type == OptionType::integers;
}

std::string normal_key(std::string_view key) {
  std::string result = lowered(trimmed(key));
  std::ranges::replace(result, '-', '_');
  return result;
}

bool accepts(const OptionSpec& spec, double number) {
  if (std::isnan(number) || number < spec.least || number > spec.most) return false;
  // Whatever the option's own bounds are, a whole number must fit the type that it is read as.
  const double largest = spec.type == OptionType::integer ? 0x1p53 : std::numeric_limits<int>::max();
  if (is_whole(spec.type) && (number != std::trunc(number) || std::abs(number) > largest)) return false;
  return spec.choices.empty() || std::ranges::any_of(split(spec.choices, "|"), [&](std::string_view choice) {
           return parse_real(choice) == number;
         });
}

bool accepts_list(const OptionSpec& spec, const std::vector<std::string_view>& words) {
  const auto choices = split(spec.choices, "|");
  return (spec.type == OptionType::subset || words.size() == choices.size()) &&
         std::ranges::all_of(words, [&](std::string_view word) {
           return std::ranges::count(choices, word) == 1 && std::ranges::count(words, word) == 1;
         });
}

[[noreturn]] void refuse_value(const OptionSpec& spec, std::string_view text) {
  refuse("{}={} is not valid: expected {}", spec.key, printable(text), accepted_values(spec));
}

std::vector<double> numbers_in(const OptionSpec& spec, std::string_view text) {
  const auto pieces = split(text, spec.type == OptionType::four_integers ? ",xX" : ",");
  if (has_several(spec.type) ? pieces.size() > most_in_list : pieces.size() != (has_four(spec.type) ? axes : 1))
    refuse_value(spec, text);
  std::vector<double> numbers;
  for (const std::string_view piece : pieces) {
    const auto number = parse_real(piece);
    if (!number || !accepts(spec, *number)) refuse_value(spec, text);
    numbers.push_back(*number);
  }
  return numbers;
}

void skip_blanks(std::string_view& words) {
  words.remove_prefix(std::min(words.find_first_not_of(blanks), words.size()));
}

/// Removes and returns the text before the first character that is in `stops`.
std::string_view take_until(std::string_view& words, std::string_view stops) {
  const std::string_view taken = words.substr(0, words.find_first_of(stops));
  words.remove_prefix(taken.size());
  return taken;
}

/// Whether the text begins with a key and its equals sign.
bool begins_with_key(std::string_view words) {
  const std::string key = normal_key(take_until(words, "= \t\r\n"));
  skip_blanks(words);
  return words.starts_with('=') && !key.empty() &&
         key.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

/// Skips blanks, and says whether what follows them could still belong to the value before them.
bool skip_within_value(std::string_view& words) {
  const std::size_t before = words.size();
  skip_blanks(words);
  return !words.empty() && (words.size() == before || !(words.starts_with('#') || begins_with_key(words)));
}

std::string take_value(std::string_view& words, std::string_view key) {
  if (!skip_within_value(words)) return "";
  if (words.starts_with('"') || words.starts_with('\'')) {
    const auto close = words.find(words[0], 1);
    if (close == std::string_view::npos) refuse("the quote after {}= is not closed", printable(key));
    std::string value(words.substr(1, close - 1));
    words.remove_prefix(close + 1);
    return value;
  }
  // A list may have blanks around its commas.
  std::string value;
  do {
    value += take_until(words, blanks);
  } while (skip_within_value(words) && (value.ends_with(',') || words.starts_with(',')));
  return value;
}

}  // namespace

std::string accepted_values(const OptionSpec& spec) {
  if (spec.type == OptionType::path) return "a path";
  if (spec.type == OptionType::text) return fmt::format("one line of at most {} bytes", longest_text);
  if (is_list(spec.type))
    return fmt::format("{} of {}", spec.type == OptionType::order ? "an order" : "one or more",
                       fmt::join(split(spec.choices, "|"), ","));
  if (!spec.choices.empty())
    return fmt::format("{}one of {}", has_four(spec.type) ? "four values, each " : "",
                       fmt::join(split(spec.choices, "|"), ", "));
  const std::string_view noun = is_whole(spec.type) ? "integer" : "number";
  std::string words = has_four(spec.type) ? fmt::format("four {}s", noun)
                                          : fmt::format("{} {}", is_whole(spec.type) ? "an" : "a", noun);
  if (has_several(spec.type)) words = fmt::format("up to {} {}s", most_in_list, noun);
  if (spec.least > std::numeric_limits<double>::lowest()) words += fmt::format(" from {}", spec.least);
  if (spec.most < std::numeric_limits<double>::max()) words += fmt::format(" to {}", spec.most);
  return words;
}

OptionWord take_word(std::string_view& words) {
  skip_blanks(words);
  const std::string_view key = take_until(words, "= \t\r\n");
  skip_blanks(words);
  if (!words.starts_with('=')) refuse("'{}' has no value: options are key=value words", printable(key));
  words.remove_prefix(1);
  OptionWord word{normal_key(key), take_value(words, key)};
  skip_blanks(words);
  return word;
}

Options::Options(const OptionTable& table, std::string_view words)
    : table_(table), values_(table.specs.size()) {
  for (const OptionSpec& spec : table_.specs)
    if (!spec.fallback.empty()) set(spec.key, spec.fallback);
  for (auto& value : values_)
    if (value) value->given = false;
  parse(words);
}

Options Options::with_defaults(std::string_view words) const {
  Options result(table_, words);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    auto& value = result.values_[i];
    if (value) value->given = false;
    if (given(table_.specs[i].key)) value = values_[i];
  }
  return result;
}

void Options::parse(std::string_view words) {
  for (skip_blanks(words); !words.empty();) {
    const OptionWord word = take_word(words);
    set(word.key, word.value);
  }
}

void Options::set(std::string_view key, std::string_view text) {
  const std::optional<std::size_t> at = find(normal_key(key));
  // A key that is not found either names one component, such as twist_x, or is unknown. The other overload
  // handles both cases.
  if (!at) return set(key, parse_real(text).value_or(std::nan("")));
  const OptionSpec& spec = table_.specs[*at];
  Value value;
  if (spec.type == OptionType::path) {
    value.text = text;
    if (text.empty() || text.find('\0') != std::string_view::npos) refuse_value(spec, text);
  } else if (spec.type == OptionType::text) {
    value.text = text;
    if (text.size() > longest_text || std::ranges::any_of(text, is_control)) refuse_value(spec, text);
  } else if (is_list(spec.type)) {
    value.text = fmt::format("{}", fmt::join(split(lowered(text), ","), ","));
    if (!accepts_list(spec, split(value.text, ","))) refuse_value(spec, text);
  } else if (spec.type == OptionType::choice) {
    value.text = lowered(trimmed(text));
    if (std::ranges::count(split(spec.choices, "|"), value.text) == 0) refuse_value(spec, text);
  } else {
    const std::vector<double> numbers = numbers_in(spec, text);
    if (has_several(spec.type)) {
      value.text = fmt::format("{}", fmt::join(numbers, ","));
    } else {
      std::ranges::copy(numbers, value.numbers.begin());
    }
  }
  values_[*at] = std::move(value);
}

void Options::set(std::string_view key, double number) {
  const std::string name = normal_key(key);
  for (int axis = 0; axis < axes; ++axis) {
    if (!name.ends_with(std::string{'_', axis_names[axis]})) continue;
    const auto at = find(std::string_view(name).substr(0, name.size() - 2));
    if (!at || !has_four(table_.specs[*at].type)) continue;
    const OptionSpec& spec = table_.specs[*at];
    if (!accepts(spec, number))
      refuse("{}={} is not valid: {} takes {}", name, number, spec.key, accepted_values(spec));
    Value changed = value(spec.key);
    changed.numbers[axis] = number;
    changed.given = true;
    values_[*at] = changed;
    return;
  }
  // The shortest spelling of a double reads back as the same double.
  set(table_.specs[index(name)].key, fmt::format("{}", number));
}

void Options::unset(std::string_view key) { values_[index(key)].reset(); }

bool Options::has(std::string_view key) const { return values_[index(key)].has_value(); }

std::optional<std::string_view> Options::first_given() const {
  for (const OptionSpec& spec : table_.specs)
    if (given(spec.key)) return spec.key;
  return std::nullopt;
}

const std::string& Options::text(std::string_view key) const { return value(key).text; }

std::ptrdiff_t Options::place_among(std::string_view key, std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, text(key));
  ensure(found != names.end(), "every choice of an option has a meaning");
  return found - names.begin();
}

std::vector<int> Options::places(std::string_view key) const {
  const auto choices = split(table_.specs[index(key)].choices, "|");
  std::vector<int> result;
  for (const std::string_view word : split(text(key), ","))
    result.push_back(static_cast<int>(std::ranges::find(choices, word) - choices.begin()));
  return result;
}

Coord Options::four_integers(std::string_view key) const {
  Coord result{};
  std::ranges::transform(four_reals(key), result.begin(), [](double n) { return static_cast<int>(n); });
  return result;
}

std::vector<double> Options::list(std::string_view key) const {
  return numbers_in(table_.specs[index(key)], text(key));
}

std::string Options::spelling(std::string_view key) const {
  const OptionType type = table_.specs[index(key)].type;
  if (has_four(type)) return fmt::format("{}", fmt::join(four_reals(key), ","));
  return type == OptionType::integer || type == OptionType::real ? fmt::format("{}", real(key)) : text(key);
}

bool Options::is_default(std::string_view key) const {
  const Options defaults(table_);
  return defaults.has(key) && defaults.spelling(key) == spelling(key);
}

std::string Options::canonical() const {
  std::string words;
  for (std::size_t i = 0; i < values_.size(); ++i)
    if (const auto& value = values_[i])
      words += fmt::format("{}{}{}{} ", table_.specs[i].key, value->given ? '=' : ':', value->text,
                           fmt::join(value->numbers, ","));
  return words;
}

std::optional<std::size_t> Options::find(std::string_view key) const {
  const auto spec = std::ranges::find(table_.specs, key, &OptionSpec::key);
  if (spec == table_.specs.end()) return std::nullopt;
  return spec - table_.specs.begin();
}

std::size_t Options::index(std::string_view key) const {
  if (const auto at = find(key)) return *at;
  std::vector<std::string_view> keys;
  for (const OptionSpec& spec : table_.specs) keys.push_back(spec.key);
  refuse("unknown {} option '{}': the choices are {}", table_.subject, printable(key), fmt::join(keys, ", "));
}

const Options::Value& Options::value(std::string_view key) const {
  const std::size_t at = index(key);
  const auto& found = values_[at];
  if (!found)
    refuse("the {} option {} has no default and must be given: {}", table_.subject, key,
           accepted_values(table_.specs[at]));
  return *found;
}

std::vector<std::string_view> choices_of(const OptionTable& table, std::string_view key) {
  return split(std::ranges::find(table.specs, key, &OptionSpec::key)->choices, "|");
}

}  // namespace ql
