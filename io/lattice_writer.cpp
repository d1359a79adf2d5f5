#include "io/lattice_writer.hpp"

#include <cmath>
#include <limits>
#include <vector>

#include "io/checksum.hpp"
#include "io/formats.hpp"

namespace ql::io {
namespace {

void encode_site(const Body& body, const double* reals, std::byte* site) {
  for (std::ptrdiff_t k = 0; k < body.site_reals; ++k) {
    if (body.real_bytes == 8) {
      encode(site + 8 * k, reals[k], body.byte_order);
      continue;
    }
    if (std::abs(reals[k]) > std::numeric_limits<float>::max()) refuse("{} does not fit in 32 bits", reals[k]);
    encode(site + 4 * k, static_cast<float>(reals[k]), body.byte_order);
  }
}

}  // namespace

LatticeWriter::LatticeWriter(Communicator& comm, const Geometry& geometry, const std::string& path)
    : comm_(comm),
      geometry_(geometry),
      path_(path),
      extended_(naming(path, [&] { return comm.open(path, FileAccess::write); })),
      end_(extended_->size()) {}

void LatticeWriter::write(FunctionRef<void(ParallelFile&)> work) {
  naming(path_, [&] { comm_.together([&] { work(draft_ ? draft_->file() : *extended_); }); });
}

void LatticeWriter::commit() {
  if (draft_) return draft_->commit();
  write([](ParallelFile& file) { file.sync(); });
}

void LatticeWriter::append(std::string_view bytes) {
  write([&](ParallelFile& file) {
    if (comm_.rank() == 0 && !bytes.empty()) file.write(end_, std::as_bytes(std::span(bytes)));
  });
  end_ += std::ssize(bytes);
}

void LatticeWriter::append(const Body& body, std::span<const std::complex<double>> block,
                           FunctionRef<Frame(const ChecksumWords&)> frame_of) {
  const std::int64_t offset = end_ + std::ssize(frame_of({}).head);
  const std::int64_t size = body.site_bytes();
  Checksum checksum(body);
  write([&](ParallelFile& file) {
    const auto* reals = reinterpret_cast<const double*>(block.data());
    std::vector<std::byte> buffer;
    for_each_run(body, geometry_, [&](Range run) {
      buffer.resize((run.end - run.begin) * size);
      for (std::int64_t site = run.begin; site < run.end; ++site, reals += body.site_reals) {
        std::byte* const bytes = &buffer[(site - run.begin) * size];
        encode_site(body, reals, bytes);
        checksum.add_site(site, bytes);
      }
      file.write(offset + run.begin * size, buffer);
    });
  });
  const Frame frame = frame_of(checksum.total(comm_));
  append(frame.head);
  ensure(end_ == offset, "a head's length does not depend on the checksum");
  end_ += body.bytes();
  append(frame.tail);
}

}  // namespace ql::io
