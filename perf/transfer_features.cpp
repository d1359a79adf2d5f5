// The features that only move fields: between an application's arrays and the library, and to and from files.
#include <cstdlib>
#include <filesystem>

#include "options/tables.hpp"
#include "perf/feature_timer.hpp"

namespace ql {
namespace {

constexpr double spinor_bytes = 16.0 * abi::spinor_size;

/// Times a call that reads these bytes at each site, and writes as many.
void time_copy(FeatureTimer& timer, const std::string& name, double bytes, FunctionRef<int()> call) {
  timer.time(name, [&] {
    check(call());
    return Cost{0, 2 * bytes};
  });
}

/// A new folder within the working one, which all ranks can see. It is removed with its contents.
class ScratchFolder {
 public:
  explicit ScratchFolder(Communicator& comm) : is_owner_(comm.rank() == 0) {
    comm.on_first_rank([&] {
      if (mkdtemp(path_.data()) == nullptr)
        fail(Status::bad_file, "the files of the benchmark cannot be written in the working folder");
    });
    comm.broadcast(path_, 0);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    if (std::error_code ignored; is_owner_) std::filesystem::remove_all(path_, ignored);
  }

  std::string file(std::string_view format) const { return fmt::format("{}/field.{}", path_, format); }

 private:
  bool is_owner_;
  std::string path_ = "quarkline-bench-XXXXXX";
};

void time_arrays(FeatureTimer& timer, ql_gauge* target, ql_field* field) {
  // This leaves room for the halos of any preset.
  std::vector<Complex> array;
  timer.lattice().comm().together([&] {
    array.resize(2 * volume(timer.lattice().geometry().local + Coord{2, 2, 2, 2}) * axes * abi::matrix_size);
  });
  for (const std::string_view preset : choices_of(options::layout, "preset")) {
    std::string words = fmt::format("preset={} separate=none link_boundary=1,1,1,1", preset);
    const auto layout_of = [&] {
      return create(ql_layout_create, ql_layout_destroy, timer.handle(), words.c_str());
    };
    // Only the application knows its table of sites.
    if (layout_of()->state.options().is("site_order", "table")) words += " site_order=even-first";
    const auto layout = layout_of();
    const auto export_links = [&] { return ql_gauge_export(timer.gauge(), layout.get(), array.data()); };
    const auto export_spinor = [&] { return ql_field_export(field, layout.get(), array.data()); };
    check(export_links());
    time_copy(timer, fmt::format("export links {}", preset), gauge_bytes, export_links);
    time_copy(timer, fmt::format("import links {}", preset), gauge_bytes,
              [&] { return ql_gauge_import(target, layout.get(), array.data()); });
    time_copy(timer, fmt::format("import spinor {}", preset), spinor_bytes,
              [&] { return ql_field_import(field, layout.get(), array.data()); });
    time_copy(timer, fmt::format("export spinor {}", preset), spinor_bytes, export_spinor);
  }
}

void time_files(FeatureTimer& timer, ql_gauge* target, const ql_field* field) {
  const ScratchFolder folder(timer.lattice().comm());
  for (const std::string_view format : choices_of(options::gauge_output, "format")) {
    const std::string path = folder.file(format);
    const std::string writing = fmt::format("write {}", format);
    const std::string reading = fmt::format("read {}", format);
    if (format == "auto" || !(timer.wants(writing) || timer.wants(reading))) continue;
    const auto write = [&] { return ql_gauge_write(timer.gauge(), path.c_str(), "overwrite=on"); };
    check(write());
    time_copy(timer, writing, gauge_bytes, write);
    time_copy(timer, reading, gauge_bytes, [&] { return ql_gauge_read(target, path.c_str(), ""); });
  }
  for (const std::string_view format : choices_of(options::field_output, "format"))
    if (format != "auto")
      time_copy(timer, fmt::format("write {}", format), spinor_bytes,
                [&] { return ql_field_write(field, nullptr, folder.file(format).c_str(), "overwrite=on"); });
}

}  // namespace

void time_transfers(FeatureTimer& timer) {
  const auto target = create(ql_gauge_create, ql_gauge_destroy, timer.handle(), "");
  const auto op = create(ql_operator_create, ql_operator_destroy, timer.gauge(), "action=wilson");
  const auto field = create(ql_field_create, ql_field_destroy, op.get(), "");
  time_arrays(timer, target.get(), field.get());
  // Gauge files have three colours.
  if (abi::colours == 3) time_files(timer, target.get(), field.get());
}

}  // namespace ql
