// A reference to a callable. Unlike std::function it allocates nothing, so it suits calls that every sweep
// makes.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

namespace ql {

template <class Signature>
class FunctionRef;

/// The callable must outlive the reference, so use it for parameters and do not keep it.
template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
 public:
  template <class F>
    requires std::is_invocable_r_v<Result, const F&, Args...>
  FunctionRef(const F& callable)
      : object_(std::addressof(callable)), call_([](const void* object, Args... args) -> Result {
          return (*static_cast<const F*>(object))(std::forward<Args>(args)...);
        }) {}

  Result operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

 private:
  const void* object_;
  Result (*call_)(const void*, Args...);
};

}  // namespace ql
