#include "gauge/action/loop_action.hpp"

#include "base/text.hpp"
#include "gauge/observables/observables.hpp"
#include "gauge/path_weights.hpp"

namespace ql {
namespace {

Path loop_from_word(std::string_view word) {
  constexpr std::string_view letters = "xXyYzZtT";
  if (word.size() > abi::longest_path)
    refuse("the loop '{}' has more than {} links", printable(word), abi::longest_path);
  Path loop;
  Coord end{};
  for (const char letter : word) {
    if (letters.find(letter) == std::string_view::npos)
      refuse("the loop '{}' must consist of the steps x, y, z and t, with capitals for those backward",
             printable(word));
    end = end + step_of(loop.steps.emplace_back(static_cast<int>(letters.find(letter))));
  }
  if (end != Coord{}) refuse("the loop '{}' does not close; a capital letter is a step backward", word);
  return loop;
}

bool has_straight_pair(const Path& loop) { return std::ranges::adjacent_find(loop.steps) != loop.steps.end(); }

}  // namespace

PathSum loops_from_text(std::string_view text, std::span<const double> weights) {
  std::vector<std::string_view> words = split(text, " ,\t\r\n");
  std::erase(words, "");
  if (words.size() != weights.size())
    refuse("loops names {} loops, but count is {}", words.size(), weights.size());
  PathSum loops;
  for (std::size_t i = 0; i < words.size(); ++i)
    loops.emplace_back(loop_from_word(words[i])).weight = weights[i];
  return loops;
}

double loop_action(MatrixView links, const PathSum& loops) {
  const Geometry& geometry = links.lattice().geometry();
  return static_cast<double>(volume(geometry.global)) *
         (mean_weight(loops, geometry) - mean_loop_sum(links, loops));
}

void add_force_of_action(MatrixSpan force, MatrixView links, const PathSum& loops, double factor, Links kind,
                         Workspace& workspace) {
  const std::vector<PathSum> by_link = loops_by_link(loops);
  const double weight = -factor / abi::colours;
  Shortcuts shortcuts{.has_unitary_links = kind == Links::special_unitary};
  if (std::ranges::none_of(loops, has_straight_pair))
    return add_loop_force(force, links, by_link, weight, shortcuts);

  // Each product of two links in a row is a side of six rectangles.
  std::vector<PathSum> stored(std::size_t{2} * axes);
  for (int mu = 0; mu < axes; ++mu) {
    stored[mu] = wrapping({Path{{forward(mu)}}});
    stored[axes + mu] = wrapping({Path{{forward(mu), forward(mu)}}});
    shortcuts.pairs.push_back({forward(mu), forward(mu)});
  }
  const MatrixLoan with_pairs(workspace.borrow(matrix_shape(2 * axes)));
  sum_paths_quickly(with_pairs, links, stored);
  add_loop_force(force, with_pairs, by_link, weight, shortcuts);
}

}  // namespace ql
