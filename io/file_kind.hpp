// What an existing file holds, as far as that decides whether a write may replace it.
#pragma once

#include "comm/parallel_file.hpp"

namespace ql {

/// A file that holds anything beside its links, such as a second field, is `other`.
enum class FileKind { gauge, spinors, setup, other };

/// By its header. The body may be damaged.
FileKind kind_of(ParallelFile& file);

/// "a gauge file"
const char* noun_of(FileKind kind);

}  // namespace ql
