// The C API of lattices.
#include <algorithm>

#include "api/call.hpp"

using namespace ql;
using namespace ql::api;

void ql::api::create_lattice(ql_lattice** out, const int* dims, const char* options,
                             const std::shared_ptr<Communicator>& comm, const int* ranks, const int* coords) {
  const auto coord = [](const int* four) { return Coord{four[0], four[1], four[2], four[3]}; };
  try {
    LatticeSettings settings;
    comm->together([&] {
      required(out, "out");
      required(dims, "dims");
      Options given = lattice_defaults();
      given.parse(words(options));
      settings = lattice_settings(given, comm->rank());
      if (ranks != nullptr) settings.ranks = coord(ranks);
      if (coords != nullptr) settings.coords = coord(coords);
    });
    const auto lattice = std::make_shared<Lattice>(coord(dims), settings, comm);
    comm->together([&] { *out = new ql_lattice{{lattice}}; });
  } catch (const Error& error) {
    comm->release_others(error.status());
    throw;
  } catch (...) {
    comm->release_others(Status::out_of_memory);
    throw;
  }
}

int ql_lattice_create(ql_lattice** out, const int dims[4], const char* options) {
  return creating(__func__, out,
                  [&] { create_lattice(out, dims, options, serial_communicator(), nullptr, nullptr); });
}

int ql_lattice_local(ql_lattice* lattice, int extent[4], int origin[4]) {
  return call(__func__, [&] {
    const Geometry& geometry = required(lattice, "lattice").lattice->geometry();
    if (extent != nullptr) std::ranges::copy(geometry.local, extent);
    if (origin != nullptr) std::ranges::copy(geometry.origin, origin);
  });
}

int ql_lattice_backend(ql_lattice* lattice, const char** name) {
  return call(__func__, [&] { required(name, "name") = required(lattice, "lattice").lattice->backend().name; });
}

int ql_lattice_set_log(ql_lattice* lattice, ql_log_function function, void* context) {
  return call(__func__, [&] {
    const auto sink = [=](LogLevel level, const std::string& text) {
      function(static_cast<int>(level), text.c_str(), context);
    };
    required(lattice, "lattice").lattice->set_log(function != nullptr ? Log(sink) : Log());
  });
}

int ql_lattice_set_interrupt(ql_lattice* lattice, ql_interrupt_function function, void* context) {
  return collective(__func__, lattice, "lattice",
                    {{"whether there is a function", function != nullptr ? 1 : 0}}, [&] {
                      if (function == nullptr) return lattice->lattice->set_interrupt({});
                      lattice->lattice->set_interrupt([=] { return function(context) != 0; });
                    });
}

void ql_lattice_destroy(ql_lattice* lattice) { delete lattice; }
