#include "cli/ensemble.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <numeric>

#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "io/formats.hpp"

namespace ql::cli {
namespace {

constexpr OptionSpec ensemble_specs[] = {
    {"order", OptionType::choice, "numbers",
     "The order of the Markov chain, on which the autocorrelation depends: that of the numbers in the files' "
     "names, or that in which the files are given.",
     "numbers|given"},
};

/// The name with each number replaced by a single 0.
std::string without_numbers(std::string name) {
  std::ranges::replace_if(name, [](char c) { return c >= '0' && c <= '9'; }, '0');
  const auto repeats = std::ranges::unique(name, [](char a, char b) { return a == '0' && b == '0'; });
  name.erase(repeats.begin(), repeats.end());
  return name;
}

/// Files whose names differ only in their numbers form a series. This sorts each series by those numbers, and
/// keeps the series in the order in which they first appear.
void sort_by_numbers(std::vector<std::size_t>& places, std::vector<std::string> names) {
  std::map<std::string, std::size_t> first_of_series;
  std::vector<std::size_t> series;
  for (std::string& name : names) {
    name = std::filesystem::path(name).lexically_normal();
    series.push_back(first_of_series.emplace(without_numbers(name), series.size()).first->second);
  }
  std::ranges::sort(places, [&](std::size_t a, std::size_t b) {
    if (series[a] != series[b]) return series[a] < series[b];
    const int order = strverscmp(names[a].c_str(), names[b].c_str());
    return order != 0 ? order < 0 : a < b;
  });
}

std::vector<std::size_t> chain_of(const Invocation& invocation, const std::vector<std::int64_t>& checksums) {
  const std::vector<std::string>& files = invocation.files;
  std::vector<std::size_t> places(files.size());
  std::iota(places.begin(), places.end(), 0);
  if (invocation.options(ensemble_flags).is("order", "numbers")) sort_by_numbers(places, files);
  std::map<std::int64_t, std::size_t> seen;
  std::vector<std::size_t> chain;
  for (const std::size_t place : places)
    if (const auto [first, is_new] = seen.emplace(checksums[place], place); is_new) {
      chain.push_back(place);
    } else {
      invocation.log(LogLevel::warning, "{} has the same links as {}, so the averages count them once",
                     printable(files[place]), printable(files[first->second]));
    }
  return chain;
}

void require_one_size(const Invocation& invocation) {
  invocation.comm->on_first_rank([&] {
    const ReadSettings settings = file_settings(invocation);
    std::optional<Coord> first;
    for (const std::string& path : invocation.files)
      io::naming(path, [&] {
        const Coord dims = read_header(*open_alone(path, FileAccess::read), settings).dims;
        if (!first) first = dims;
        if (dims != *first)
          refuse("its lattice is {}, but that of {} is {}: the files of an ensemble must have one size",
                 extents_text(dims), invocation.files[0], extents_text(*first));
      });
  });
}

std::string time_left_text(double seconds) {
  if (seconds < 60) return "";
  return seconds < 7200 ? fmt::format("; about {:.0f} min to go", seconds / 60)
                        : fmt::format("; about {:.0f} h to go", seconds / 3600);
}

}  // namespace

constinit const OptionTable ensemble_flags{"ensemble", ensemble_specs};

Samples Ensemble::samples(const std::string& key) const {
  Samples all;
  for (const std::size_t place : chain) {
    const Json& value = configurations[place][key];
    all.push_back(value.is_array() ? value.get<std::vector<double>>() : std::vector{value.get<double>()});
  }
  return all;
}

Json Ensemble::averaged_files() const {
  Json names = Json::array();
  for (const std::size_t place : chain) names.push_back(configurations[place]["file"]);
  return names;
}

Ensemble measure_ensemble(const Invocation& invocation, MeasureFile measure) {
  require_one_size(invocation);
  const std::vector<std::string>& files = invocation.files;
  Ensemble ensemble;
  TimeBoundary boundary;
  std::vector<std::int64_t> checksums;
  for (std::size_t place = 0; place < files.size(); ++place) {
    const Stopwatch watch;
    const Links links = read_links(invocation, files[place]);
    if (place == 0) {
      boundary = links.lattice->time_boundary();
      ensemble.lattice = lattice_entries(*links.lattice);
    }
    Json configuration{{"file", files[place]}};
    const auto described = [](const TimeBoundary& any) {
      return any.is_periodic() ? "periodic time" : any.text();
    };
    io::naming(files[place], [&] {
      if (const TimeBoundary& own = links.lattice->time_boundary(); own != boundary)
        refuse("it has {}, but {} has {}: the files of an ensemble must have one boundary", described(own),
               files[0], described(boundary));
      configuration.update(measure(place, links));
    });
    ensemble.configurations.push_back(std::move(configuration));
    checksums.push_back(links.gauge->checksum());
    invocation.report(fmt::format(
        "{} of {}: {} took {:.1f} s{}", place + 1, files.size(), printable(files[place]), watch.seconds(),
        time_left_text(watch.seconds() * static_cast<double>(files.size() - place - 1))));
  }
  ensemble.chain = chain_of(invocation, checksums);
  return ensemble;
}

void warn_of_lower_bounds(const Log& log, const Ensemble& ensemble,
                          const std::vector<NamedEstimate>& estimates) {
  std::vector<std::string> names;
  for (const auto& [name, found] : estimates)
    if (found.error > 0 && std::isnan(found.tau)) names.push_back(name);
  if (!names.empty())
    log(LogLevel::warning,
        "{} configurations are too few to determine the autocorrelation of {}, so each of their errors is only "
        "a "
        "lower bound",
        ensemble.chain.size(), fmt::join(names, ", "));
}

}  // namespace ql::cli
