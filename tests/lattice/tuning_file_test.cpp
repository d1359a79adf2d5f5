#include "lattice/tuning/tuning_file.hpp"

#include <regex>

#include "tests/support/catch.hpp"
#include "tests/support/temporary_file.hpp"

using namespace ql;
using namespace ql::test;

namespace {

TuningSubject subject() { return {"Some CPU @ 2.0GHz", "avx2", {8, 8, 8, 16}, 4}; }

/// Format 1, which every later release must read.
constexpr const char* saved =
    "quarkline_tuning=1 cpu=\"Some CPU @ 2.0GHz\" backend=avx2 local=8x8x8x16 threads=4\n"
    "block_z=3 block_y=2 slabs=4\n"
    "precision=64 fuse=on prefetch=auto stream_links=off stream_stores=auto\n"
    "precision=32 fuse=auto prefetch=off stream_links=auto stream_stores=auto\n"
    "precision=16 fuse=off prefetch=auto stream_links=auto stream_stores=on\n";

std::string with(const char* pattern, const char* replacement) {
  return std::regex_replace(saved, std::regex(pattern), replacement);
}

LoadedTuning load(const std::string& text, const Tuning& given = {}) {
  return load_tuning(*serial_communicator(), TemporaryFile(text).path(), subject(), given);
}

}  // namespace

TEST_CASE("a tuning file is read back whole, also after an editor has saved it", "[lattice]") {
  for (const std::string& text :
       {std::string(saved), with("\n", "\r\n"), with("\n$", ""), with("\n", " \n \n"),
        with(" (?=\\w+=)", "\t "), with("fuse=on", "FUSE=On"), "\xEF\xBB\xBF" + std::string(saved)}) {
    CAPTURE(text);
    const LoadedTuning loaded = load(text);
    CHECK(loaded.warning.empty());
    CHECK(tuning_text(subject(), loaded.tuning) == saved);
  }
}

TEST_CASE("options that are given outrank a tuning file", "[lattice]") {
  Tuning given;
  given.block_z = 7;
  given[Precision::f64].fuse = false;
  const Tuning tuning = load(saved, given).tuning;
  CHECK(tuning.block_z == 7);
  CHECK(tuning.block_y == 2);
  CHECK(tuning[Precision::f64].fuse == false);
}

TEST_CASE("a stale or damaged tuning file is ignored whole, with a warning that says why", "[lattice]") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {with("Some", "Other"), "cpu=Other CPU"},
      {with("avx2", "avx512"), "backend=avx512, not avx2"},
      {with("x16", "x32"), "local=8x8x8x32"},
      {with("threads=4", "threads=2"), "threads=2"},
      {with("tuning=1", "tuning=2 later=key"), "its format is 2"},
      {with("block_y=2", "block_y=0"), "block_y=0"},
      {with("precision=16.*", ""), "4 lines"},
      {with("stores=on\n", "stores=o"), "stream_stores=o"},
      {with(" stream_stores=on\n", ""), "stream_stores"},
      {"", "not a tuning file"},
      {std::string("\x7f\0\xff", 3), "not a tuning file"},
      {std::string(1 << 20, 'a'), "too large"},
  }));
  const LoadedTuning loaded = load(text);
  CAPTURE(loaded.warning, cause);
  CHECK(loaded.warning.find(cause) != std::string::npos);
  CHECK(tuning_text(subject(), loaded.tuning) == tuning_text(subject(), {}));
}
