#include "python/binding/calls.hpp"

#include <chrono>
#include <exception>
#include <utility>

namespace ql::python {
namespace {

using Clock = std::chrono::steady_clock;

/// Taking the interpreter's lock from a busy thread costs 5 ms, so a solve must not do it at every iteration.
constexpr std::chrono::milliseconds between_questions{250};

nb::handle failure_class;
/// Python runs signal handlers on this thread alone.
unsigned long main_thread = 0;

thread_local std::exception_ptr raised_by_callback;
thread_local Clock::time_point last_question;

/// Runs Python code in the middle of a call. Its exception cannot pass through C, and waits for `run`.
void call_back(FunctionRef<void()> code) {
  if (raised_by_callback) return;
  const nb::gil_scoped_acquire lock;
  if (!lock.is_valid()) return;
  try {
    code();
  } catch (...) {
    raised_by_callback = std::current_exception();
  }
}

void relay_log(int level, const char* message, void* function) {
  call_back([&] { nb::handle(static_cast<PyObject*>(function))(level, nb::bytes(message)); });
}

int relay_interrupt(void* context) {
  const nb::handle function(static_cast<PyObject*>(context));
  const bool may_be_wanted = !function.is_none() || PyThread_get_thread_ident() == main_thread;
  bool is_wanted = false;
  if (may_be_wanted && Clock::now() - last_question >= between_questions) {
    call_back([&] {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      is_wanted = !function.is_none() && static_cast<bool>(nb::bool_(function()));
    });
    last_question = Clock::now();
  }
  return is_wanted || raised_by_callback ? 1 : 0;
}

}  // namespace

api::OnLattice* AnyHandle::open() const {
  if (pointer == nullptr) throw nb::value_error("the handle has been destroyed");
  return pointer;
}

void run(FunctionRef<int()> function) {
  int status = QL_OK;
  {
    const nb::gil_scoped_release unlocked;
    last_question = Clock::now();
    status = function();
  }
  if (raised_by_callback) std::rethrow_exception(std::exchange(raised_by_callback, nullptr));
  if (status == QL_OK) return;
  PyErr_SetObject(failure_class.ptr(), nb::make_tuple(status, nb::bytes(ql_last_error())).ptr());
  throw nb::python_error();
}

void bind_calls(nb::module_& module) {
  failure_class = PyErr_NewException("_core.Failure", nullptr, nullptr);
  module.attr("Failure") = failure_class;
  main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));

  // The caller keeps each function alive for as long as the lattice has it.
  module.def(
      "ql_lattice_set_log",
      [](const Handle<ql_lattice>& handle, nb::handle function) {
        ql_lattice* const lattice = handle.get();
        run([&] {
          return ql_lattice_set_log(lattice, function.is_none() ? nullptr : relay_log, function.ptr());
        });
      },
      nb::arg(), nb::arg().none());
  // Signals end a long call even if the function is None.
  module.def(
      "ql_lattice_set_interrupt",
      [](const Handle<ql_lattice>& handle, nb::handle function) {
        ql_lattice* const lattice = handle.get();
        run([&] { return ql_lattice_set_interrupt(lattice, relay_interrupt, function.ptr()); });
      },
      nb::arg(), nb::arg().none());

  // A rank whose arguments Python has refused makes this call in place of the one that the other ranks wait
  // in, which then fails with this message.
  module.def("refuse", [](const AnyHandle& handle, const nb::bytes& message) {
    const api::OnLattice* const any = handle.open();
    const char* const text = message.c_str();
    run([&] { return api::overlapped("arguments", any, "handle", {}, [&] { refuse("{}", text); }, [] {}); });
  });
}

}  // namespace ql::python
