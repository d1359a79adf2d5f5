#pragma once

#include <string>
#include <string_view>

namespace ql {

/// Replaces a file, or fails and leaves the old one whole.
void write_atomically(const std::string& path, std::string_view contents);

/// Fails now, before long work, where the file's folder is missing or closed.
void require_writable(const std::string& path);

}  // namespace ql
