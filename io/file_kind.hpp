// Recognises what an existing file holds, in order to decide whether a write may replace it.
#pragma once

#include "comm/parallel_file.hpp"

namespace ql {

/// A file that holds anything besides its links, such as a second field, is `other`.
enum class FileKind { gauge, spinors, setup, other };

/// Judges the file by its header alone, so the body may be damaged.
FileKind kind_of(ParallelFile& file);

/// Names the kind for a message, as in "a file of spinors".
const char* noun_of(FileKind kind);

}  // namespace ql
