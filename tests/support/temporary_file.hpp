// A file in a folder of its own, both of which last as long as the object. Its path has a blank and an accent.
#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace ql::test {

inline std::string contents_of(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

class TemporaryFile {
 public:
  explicit TemporaryFile(const std::string& bytes) { std::ofstream(path_, std::ios::binary) << bytes; }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  const char* path() const { return path_.c_str(); }
  std::string beside(const std::string& name) const { return folder_ + "/" + name; }
  std::ptrdiff_t files_in_folder() const {
    return std::distance(std::filesystem::directory_iterator(folder_), {});
  }

 private:
  static std::string new_folder() {
    std::string pattern = std::filesystem::temp_directory_path() / "quarkline test XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::system_error(errno, std::generic_category(), pattern);
    return pattern;
  }

  std::string folder_ = new_folder();
  std::string path_ = beside("fichier é");
};

}  // namespace ql::test
