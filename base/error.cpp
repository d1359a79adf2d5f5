#include "base/error.hpp"

#include <new>

namespace ql {

Error as_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Status::out_of_memory, "out of memory"};
  } catch (const std::exception& error) {
    return {Status::internal_error, std::string("internal error: ") + error.what()};
  } catch (...) {
    return {Status::internal_error, "internal error: an exception of unknown type"};
  }
}

}  // namespace ql
