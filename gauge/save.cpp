#include "gauge/save.hpp"

#include "gauge/application_links.hpp"
#include "gauge/observables/observables.hpp"
#include "lattice/layout/application_spinors.hpp"

namespace ql {

GaugeHeader save_links(const GaugeField& gauge, const std::string& path, const WriteSettings& settings) {
  const Lattice& lattice = gauge.lattice();
  const MatrixView links = gauge.links();
  GaugeHeader header = header_to_write(settings, lattice.geometry());
  if (header.rows == 2 && !gauge.compressible(header.real_bytes == 4 ? Precision::f32 : Precision::f64))
    refuse("two rows give these links only to {:.0e}: write three, or use reunitarise=on",
           gauge.compression_error());
  io::LatticeWriter writer(lattice.comm(), lattice.geometry(), path, {settings.overwrite, FileKind::gauge});

  header.plaquette = header.counts_far_slice() ? openqcd_plaquette(links) : periodic_plaquette(links);
  header.link_trace = link_trace(links);
  std::vector<std::complex<double>> block;
  lattice.comm().together([&] { block.resize(plain_size(links)); });
  ApplicationLinks(lattice, header.layout, block.data()).export_from(links);
  write_gauge_file(writer, settings, header, std::move(block));
  return header;
}

}  // namespace ql
