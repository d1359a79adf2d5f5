// The C API of gauge fields and their files.
#include <algorithm>
#include <cmath>

#include "api/call.hpp"
#include "gauge/load.hpp"
#include "gauge/observables/observables.hpp"
#include "gauge/save.hpp"
#include "options/measure_options.hpp"

using namespace ql;
using namespace ql::api;

int ql_gauge_create(ql_gauge** out, ql_lattice* lattice, const char* options) {
  return creating(__func__, out, lattice, "lattice", [&] {
    const auto& owner = lattice->lattice;
    const Options given = creation_options(*owner, options::gauge, options, out);
    *out = new ql_gauge{{owner}, std::make_shared<GaugeField>(*owner, reunitarise_of(given))};
  });
}

int ql_gauge_import(ql_gauge* gauge, const ql_layout* layout, const void* links) {
  return collective(__func__, gauge, "gauge", {meaning_of(layout)}, [&] {
    const ApplicationLinks theirs = agreed_links(*gauge->lattice, layout, links, LinkArray::input);
    theirs.import_to(*gauge->gauge);
  });
}

int ql_gauge_export(ql_gauge* gauge, const ql_layout* layout, void* links) {
  return collective(__func__, gauge, "gauge", {meaning_of(layout)}, [&] {
    const ApplicationLinks theirs = agreed_links(*gauge->lattice, layout, links, LinkArray::output);
    require_finite_result(*gauge->lattice, theirs.export_from(gauge->gauge->links()));
  });
}

int ql_file_dims(const char* path, int dims[4]) {
  return call(__func__,
              [&] { std::ranges::copy(gauge_file_dims(&required(path, "path")), &required(dims, "dims")); });
}

int ql_gauge_read(ql_gauge* gauge, const char* path, const char* options) {
  return collective(__func__, gauge, "gauge", {}, [&] {
    const Lattice& lattice = *gauge->lattice;
    const std::string name = agreed_path(lattice, path);
    const Options given = agreed_options(lattice, options::file, options);
    ReadSettings settings = read_settings(given, lattice.geometry().global);
    // By default fat and long links are accepted, since a program may want them for a staggered operator.
    if (!given.given("unitarity")) settings.unitarity = Unitarity::verify_unless_fat;
    GaugeFile file(lattice.comm(), name, settings);
    load_links(*gauge->gauge, file);
  });
}

int ql_gauge_write(ql_gauge* gauge, const char* path, const char* options) {
  return collective(__func__, gauge, "gauge", {}, [&] {
    const Lattice& lattice = *gauge->lattice;
    const std::string name = agreed_path(lattice, path);
    const Options given = agreed_options(lattice, options::gauge_output, options);
    save_links(*gauge->gauge, name, write_settings(given, name));
  });
}

int ql_gauge_heatbath(ql_gauge* gauge, const char* options) {
  return collective(__func__, gauge, "gauge", {}, [&] {
    const Options given = agreed_options(*gauge->lattice, options::heat_bath, options);
    run_heat_bath(*gauge->gauge, heat_bath_settings(given));
  });
}

int ql_gauge_smear(ql_gauge* out, ql_gauge* in, const char* options) {
  return collective(__func__, out, "out", {which("in", in)}, [&] {
    const Lattice& lattice = *out->lattice;
    lattice.comm().together([&] { sibling(lattice, in, "in"); });
    smear(*out->gauge, *in->gauge, smearing_of(agreed_options(lattice, options::smearing, options)));
  });
}

int ql_gauge_fix(ql_gauge* out, ql_gauge* in, const char* options, void* transformation) {
  return collective(__func__, out, "out", {which("in", in)}, [&] {
    Lattice& lattice = *out->lattice;
    const MatrixField stored(lattice, matrix_shape(1));
    const MatrixSpan g = stored;
    std::optional<ApplicationSpinors> theirs;
    lattice.comm().together([&] {
      sibling(lattice, in, "in");
      if (transformation != nullptr)
        theirs.emplace(application_spinors(lattice, nullptr, g.shape(), transformation, "transformation"));
    });
    const GaugeFixing settings = gauge_fixing_of(agreed_options(lattice, options::gauge_fixing, options));
    const auto hand_over = [&] {
      if (theirs) theirs->export_from(g);
    };
    try {
      const GaugeFixingReport report = fix_gauge(*out->gauge, *in->gauge, settings, g);
      lattice.log()(LogLevel::info, "gauge fixing: theta {:.1e} and functional {:.12f} after {} iterations",
                    report.theta, report.functional, report.iterations);
    } catch (const Error& error) {
      if (error.status() == Status::not_converged) hand_over();
      throw;
    }
    hand_over();
  });
}

int ql_gauge_fatten(ql_gauge* fat, ql_gauge* naik, ql_gauge* in, const char* options) {
  return collective(__func__, fat, "fat", {which("naik", naik), which("in", in)}, [&] {
    Lattice& lattice = *fat->lattice;
    lattice.comm().together([&] {
      sibling(lattice, in, "in");
      if (naik != nullptr && &sibling(lattice, naik, "naik") == fat)
        refuse("fat and naik must be different gauge fields");
    });
    const Options given = agreed_options(lattice, options::fattening, options);
    if (naik == nullptr && given.given("naik"))
      refuse("the option naik does nothing without a gauge field for the long links");
    if (!lattice.time_boundary().is_periodic())
      fail(Status::unsupported, "fat links have no time_boundary={}", lattice.time_boundary().name());
    const MatrixView thin = in->gauge->links();
    MatrixField fattened(lattice, thin.shape());
    fatten(fattened, thin, fattening_of(given), in->workspace);
    if (given.is("project", "on")) unitarise(fattened, fattened);
    if (naik != nullptr) {
      MatrixField products(lattice, thin.shape());
      multiply_three_links(products, thin, given.real("naik"));
      naik->gauge->adopt(std::move(products));
    }
    fat->gauge->adopt(std::move(fattened));
  });
}

int ql_gauge_plaquette(ql_gauge* gauge, double* plaquette) {
  return collective(__func__, gauge, "gauge", {}, [&] {
    gauge->lattice->comm().together([&] { required(plaquette, "plaquette"); });
    const double mean = ql::plaquette(gauge->gauge->links());
    require_finite_result(*gauge->lattice, std::isfinite(mean));
    *plaquette = mean;
  });
}

void ql_gauge_destroy(ql_gauge* gauge) { destroy(gauge); }
