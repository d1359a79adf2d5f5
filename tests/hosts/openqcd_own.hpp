// The stand-in for openQCD's modules. It is apart from its callers, because --wrap diverts only calls between
// object files.
#pragma once

#include "hosts/openqcd/openqcd.hpp"
#include "tests/hosts/stand_in.hpp"

namespace ql::hosts::openqcd {

extern "C" {
using OwnGcr = double(int vectors, int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b,
                      Spinor* x, int* failures, int* status);
using OwnCg = double(int max_iterations, int is_uniform, double tolerance, double mu, Spinor* b, Spinor* x,
                     int* failures, int* status);
OwnGcr sap_gcr, dfl_sap_gcr, dfl_sap_gcr2;
OwnCg tmcg, tmcgeo;
void tmcgm(int max_iterations, int is_uniform, double* tolerances, int count, double* mu, Spinor* b, Spinor** x,
           int* failures, int* status);
void dfl_modes2(int* failures, int* status);
void dfl_update2(int steps, int* failures, int* status);
}

/// What openQCD keeps in its data base of parameters and flags.
struct Own {
  /// Draws new links. With the kind `open` the lattice has open boundaries, and with `mismatch` the clover term
  /// has another factor.
  void start(const stand_in::Run& of, int seed);
  stand_in::Dirac dirac(double mu) const;
  /// These convert between whole fields and openQCD's arrays.
  std::vector<Spinor> array_of(const stand_in::Numbers& field) const;
  stand_in::Numbers whole_of(const Spinor* array) const;

  CloverParameters clover{0, 0.2, 0.6, {1, 1}};
  TwistParameters twist{0};
  Points inverted = no_points;
  const stand_in::Run* run = nullptr;
  stand_in::Links whole_links;
  std::vector<Link> links;
};
Own& own();

}  // namespace ql::hosts::openqcd
