#include "io/lattice_writer.hpp"

#include <vector>

#include "io/checksum.hpp"
#include "io/formats.hpp"

namespace ql::io {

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
        body.encode_site(bytes, reals);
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
