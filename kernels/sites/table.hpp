// The table of site kernels, which every back end fills from the same functions.
#pragma once

#include "kernels/sites/boundary.hpp"
#include "kernels/sites/gauge_fixing.hpp"
#include "kernels/sites/heat_bath.hpp"
#include "kernels/sites/quarks.hpp"
#include "kernels/sites/site_matrices.hpp"
#include "kernels/sites/staggered_links.hpp"

namespace ql::kernels {
namespace {

/// The back end supplies Runner::run<work>, which calls work(arguments, site) on all the sites of a range. It
/// also supplies Runner::run_items<work>, which calls work(arguments, item), and Runner::crc32.
template <class Runner>
constexpr abi::SiteKernels site_kernels() {
  return {
      .fill_random = {Runner::template run<fill_random<double>>, Runner::template run<fill_random<float>>,
                      nullptr},
      .fill_source = Runner::template run<fill_source>,
      .fill_noise = {Runner::template run<fill_noise<double>>, Runner::template run<fill_noise<float>>,
                     nullptr},
      .scale_slices = Runner::template run<scale_slices>,
      .site_residuals = Runner::template run<site_residuals>,
      .start_links = Runner::template run<start_links>,
      .survey_links = Runner::template run<survey_links>,
      .survey_matrices = Runner::template run<survey_matrices>,
      .fix_links = Runner::template run<fix_links>,
      .survey_boundary = Runner::template run<survey_boundary>,
      .bound_clover = Runner::template run<bound_clover>,
      .checksum_links = Runner::template run<checksum_links<Runner::crc32>>,
      .slice_determinants = Runner::template run<slice_determinants>,
      .update_links = Runner::template run<update_links>,
      .start_gauge = Runner::template run<start_gauge>,
      .relax_gauge = Runner::template run<relax_gauge>,
      .measure_gauge = Runner::template run<measure_gauge>,
      .sign_matrices = Runner::template run<sign_matrices>,
      .phase_staggered_links = Runner::template run<phase_staggered_links>,
      .compress_staggered_links = Runner::template run<compress_staggered_links>,
      .matrices = {Runner::template run_items<place_matrices>, Runner::template run_items<invert_matrices>,
                   Runner::template run_items<factorise_grams>,
                   Runner::template run_items<orthonormalise_members>, Runner::template run_items<sum_grams>,
                   Runner::template run_items<mix_blocks>},
  };
}

}  // namespace
}  // namespace ql::kernels
