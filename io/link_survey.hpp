// Checks whether the numbers in a file are a gauge field that the library can use.
#pragma once

#include "comm/communicator.hpp"
#include "io/gauge_header.hpp"

namespace ql::io {

class LinkSurvey {
 public:
  explicit LinkSurvey(const GaugeHeader& header) : header_(header), body_(header.body()) {}

  /// Examines one site, whose `bytes` are exactly as the file stores them. Rejects a number that is not finite.
  void add_site(std::int64_t site, const std::byte* bytes);
  /// If `must_be_unitary`, rejects a link that is not unitary, unless all such links are the zeros of an open
  /// boundary. Collective.
  void judge(Communicator& comm, bool must_be_unitary) const;

 private:
  struct Link {
    std::int64_t site;
    int axis;
    double defect;
  };

  std::string name_of(const Link& link) const;
  std::string likely_cause() const;

  const GaugeHeader& header_;
  Body body_;
  /// The latest site.
  std::vector<std::complex<double>> numbers_;
  std::int64_t not_unitary_ = 0, zero_in_time_ = 0;
  std::optional<Link> first_not_unitary_;
};

}  // namespace ql::io
