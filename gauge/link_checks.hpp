// What is found out about a field of links in one pass, and their reunitarisation. Everything here is
// collective.
#pragma once

#include <cstdint>
#include <optional>

#include "gauge/matrix_field.hpp"

namespace ql {

struct LinkFindings {
  /// The largest error in any entry when a link or its adjoint is rebuilt from two rows.
  double compression_error;
  /// The first link that is not finite, as 4 times the site's lexical index plus mu.
  std::optional<std::int64_t> first_bad_link;
  /// The most that reunitarisation has changed any entry.
  double change;

  /// Refuses, and names the first link that is not finite, if there is one.
  void require_finite(const Lattice& lattice) const;
};

LinkFindings survey_links(MatrixView links);

/// Replaces each finite link by its projection to SU(N). The findings are those of the new links.
LinkFindings reunitarise(MatrixSpan links);

/// Refuses the links if any is an SU(N) matrix times a sign or phase outside the group, because projecting such
/// a link to SU(N) would give an unrelated matrix.
void refuse_folded_signs(MatrixView links);

/// A checksum of the links rounded to 32 bits. It does not depend on the ranks or the back end.
std::int64_t link_checksum(MatrixView links);

}  // namespace ql
