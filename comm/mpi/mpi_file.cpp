#include "comm/mpi/mpi_file.hpp"

#include <limits>

#include "comm/mpi/support.hpp"

namespace ql::mpi {
namespace {

class MpiFile final : public InputFile {
 public:
  MpiFile(Communicator& ranks, MPI_Comm comm, const std::string& path) {
    // MPI_File_open may hang if only some ranks can see the file, so that is settled first.
    ranks.together([&] { size_ = serial_communicator()->open(path)->size(); });
    ranks.require_same("the path and the size of the file", fmt::format("{} {}", path, size_));
    // ROMIO takes what stands before a colon for a file system, so a path that has one must name its own.
    int code = MPI_File_open(comm, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file_);
    if (path.find(':') != std::string::npos && ranks.maximum_of(code == MPI_SUCCESS ? 1 : 0) == 0)
      code = MPI_File_open(comm, ("ufs:" + path).c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file_);
    ranks.together([&] {
      if (code != MPI_SUCCESS) fail(Status::bad_file, "MPI-IO cannot open it: {}", error_text(code));
    });
    MPI_File_set_errhandler(file_, MPI_ERRORS_RETURN);
  }
  MpiFile(const MpiFile&) = delete;
  MpiFile& operator=(const MpiFile&) = delete;
  ~MpiFile() override { MPI_File_close(&file_); }

  std::int64_t size() const override { return size_; }

  void read(std::int64_t offset, std::span<std::byte> bytes) override {
    ensure(bytes.size() <= std::numeric_limits<int>::max(), "a file is read in pieces of less than 2 GiB");
    MPI_Status status;
    const int code =
        MPI_File_read_at(file_, offset, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, &status);
    int count = 0;
    if (code == MPI_SUCCESS) MPI_Get_count(&status, MPI_BYTE, &count);
    if (count != std::ssize(bytes))
      fail(Status::bad_file, "reading {} bytes at offset {} failed: {}", bytes.size(), offset,
           code == MPI_SUCCESS ? "the file has shrunk" : error_text(code));
  }

 private:
  MPI_File file_ = MPI_FILE_NULL;
  std::int64_t size_ = 0;
};

}  // namespace

std::unique_ptr<InputFile> open_file(Communicator& ranks, MPI_Comm comm, const std::string& path) {
  return std::make_unique<MpiFile>(ranks, comm, path);
}

}  // namespace ql::mpi
