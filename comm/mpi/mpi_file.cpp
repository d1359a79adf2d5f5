#include "comm/mpi/mpi_file.hpp"

#include <limits>

#include "comm/mpi/support.hpp"

namespace ql::mpi {
namespace {

class MpiFile final : public ParallelFile {
 public:
  MpiFile(Communicator& ranks, MPI_Comm comm, const std::string& path, FileAccess access) {
    // MPI_File_open may hang if only some ranks can see the file, so that is settled first.
    ranks.together([&] { size_ = open_alone(path, access)->size(); });
    ranks.require_same("the path and the size of the file", fmt::format("{} {}", path, size_));
    const int mode = access == FileAccess::read ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
    // ROMIO takes what stands before a colon for a file system, so a path that has one must name its own.
    int code = MPI_File_open(comm, path.c_str(), mode, MPI_INFO_NULL, &file_);
    if (path.find(':') != std::string::npos && ranks.maximum_of(code == MPI_SUCCESS ? 1 : 0) == 0)
      code = MPI_File_open(comm, ("ufs:" + path).c_str(), mode, MPI_INFO_NULL, &file_);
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
    move(MPI_File_read_at, offset, bytes, "reading", "the file has shrunk");
  }
  void write(std::int64_t offset, std::span<const std::byte> bytes) override {
    move(MPI_File_write_at, offset, bytes, "writing", "the disk may be full");
  }
  void sync() override {
    if (const int code = MPI_File_sync(file_); code != MPI_SUCCESS)
      fail(Status::bad_file, "cannot be written: {}", error_text(code));
  }

 private:
  template <class Call, class Bytes>
  void move(Call call, std::int64_t offset, Bytes bytes, const char* doing, const char* if_short) {
    ensure(bytes.size() <= std::numeric_limits<int>::max(), "a file is moved in pieces of less than 2 GiB");
    MPI_Status status;
    const int code = call(file_, offset, bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, &status);
    int count = 0;
    if (code == MPI_SUCCESS) MPI_Get_count(&status, MPI_BYTE, &count);
    if (count != std::ssize(bytes))
      fail(Status::bad_file, "{} {} bytes at offset {} failed: {}", doing, bytes.size(), offset,
           code == MPI_SUCCESS ? if_short : error_text(code));
  }

  MPI_File file_ = MPI_FILE_NULL;
  std::int64_t size_ = 0;
};

}  // namespace

std::unique_ptr<ParallelFile> open_file(Communicator& ranks, MPI_Comm comm, const std::string& path,
                                        FileAccess access) {
  return std::make_unique<MpiFile>(ranks, comm, path, access);
}

}  // namespace ql::mpi
