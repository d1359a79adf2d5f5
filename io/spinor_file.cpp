#include "io/spinor_file.hpp"

#include <vector>

#include "io/formats.hpp"
#include "io/lime_writer.hpp"
#include "lattice/layout/application_spinors.hpp"

namespace ql {
namespace {

/// Returns the header in version 1.0 of NumPy's format.
std::string npy_header(const io::Body& body, const FieldShape& shape) {
  using namespace std::string_literals;
  const Coord& dims = body.dims;
  const std::string inner =
      (shape.ls > 1 ? fmt::format("{}, ", shape.ls) : "") + (shape.components == abi::spinor_size ? "4, " : "");
  std::string text =
      fmt::format("{{'descr': '<c{}', 'fortran_order': False, 'shape': ({}, {}, {}, {}, {}, {}{}), }}",
                  2 * body.real_bytes, shape.sources, dims[3], dims[2], dims[1], dims[0], inner, abi::colours);
  const std::string magic = std::string(io::npy_magic) + "\x01\x00"s;
  // With the two bytes of its length and its newline, the header fills a multiple of 64 bytes.
  text.append(63 - (magic.size() + 2 + text.size()) % 64, ' ').push_back('\n');
  return magic + io::encoded(static_cast<std::uint16_t>(text.size()), std::endian::little) + text;
}

io::Body body_of(const Coord& dims, const SpinorFileSettings& settings, const FieldShape& shape) {
  const bool npy = settings.format == SpinorFormat::npy;
  if (!npy && shape.ls > 1)
    fail(Status::unsupported, "five-dimensional fields and doublets are written as npy, not scidac");
  return {dims, 2 * shape.ls * shape.components, settings.bits / 8,
          npy ? std::endian::little : std::endian::big,
          npy ? io::ChecksumKind::none : io::ChecksumKind::scidac};
}

std::vector<std::complex<double>> plain_array(FieldView field) {
  std::vector<std::complex<double>> array;
  field.lattice().comm().together([&] { array.resize(plain_size(field)); });
  std::optional<Field> wide;
  if (field.shape().precision != Precision::f64)
    copy(wide.emplace(field.lattice(), field.shape().in(Precision::f64)), field);
  const bool finite = export_plain(wide ? FieldView(*wide) : field, array.data());
  field.lattice().comm().together([&] {
    if (!finite) refuse("the field holds numbers that are not finite");
  });
  return array;
}

}  // namespace

SpinorFile::SpinorFile(const Lattice& lattice, const std::string& path, const SpinorFileSettings& settings,
                       Content content, const FieldShape& shape)
    : format_(settings.format),
      content_(shape.components == abi::spinor_size ? content : Content::spinors),
      body_(body_of(lattice.geometry().global, settings, shape)),
      writer_(lattice.comm(), lattice.geometry(), path, {settings.overwrite, FileKind::spinors}),
      count_(shape.sources) {
  const std::string info = io::xml_element("info", settings.label.value_or(""));
  const std::string user_xml =
      content_ == Content::spinors
          ? info
          : fmt::format("<usqcdPropFile><version>1.0</version><type>{}</type>{}</usqcdPropFile>",
                        io::usqcd_pairs, info);
  writer_.append(format_ == SpinorFormat::npy ? npy_header(body_, shape)
                                              : io::scidac_file_records(body_.dims, user_xml));
}

void SpinorFile::append(FieldView spinors, const std::optional<FieldView>& sources) {
  ensure(sources || content_ == Content::spinors, "a propagator has sources");
  const auto solutions = plain_array(spinors);
  const auto pairs = sources && content_ == Content::propagator && format_ == SpinorFormat::scidac
                         ? plain_array(*sources)
                         : decltype(solutions){};
  const std::size_t size = solutions.size() / spinors.shape().sources;
  for (std::size_t first = 0; first < solutions.size(); first += size, ++written_) {
    if (!pairs.empty()) append_one({&pairs[first], size}, "usqcdSourceInfo");
    append_one({&solutions[first], size}, "usqcdPropInfo");
  }
}

void SpinorFile::append_one(std::span<const std::complex<double>> block, std::string_view root) {
  const std::string user_xml =
      content_ == Content::spinors
          ? io::xml_element("index", std::to_string(written_))
          : fmt::format("<{0}><version>1.0</version><spin>{1}</spin><color>{2}</color><info></info></{0}>",
                        root, written_ % abi::spinor_size / abi::colours, written_ % abi::colours);
  writer_.append(body_, block, [&](const io::ChecksumWords& checksum) {
    return format_ == SpinorFormat::npy ? io::Frame{} : io::scidac_spinor_frame(body_, checksum, user_xml);
  });
}

void SpinorFile::commit() {
  ensure(written_ == count_, "a file gets as many spinors as it announced");
  writer_.commit();
}

}  // namespace ql
