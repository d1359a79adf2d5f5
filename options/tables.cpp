#include "options/tables.hpp"

#include "kernels/abi/blas.hpp"
#include "lattice/field/field.hpp"
#include "options/gauge_action_options.hpp"
#include "options/measure_options.hpp"
#include "solvers/multigrid/settings.hpp"

namespace ql::options {
namespace {

using enum OptionType;

constexpr OptionSpec lattice_specs[] = {
    time_boundary_specs[0],
    time_boundary_specs[1],
    time_boundary_specs[2],
    {"backend", choice, "auto",
     "The back end whose kernels are used. auto is the fastest one that the CPU can run.",
     "auto|avx512|avx2|sve|neon|scalar|qpx|cuda|hip|sycl"},
    {"threads", integer, "",
     "Threads per rank. By default OMP_NUM_THREADS, or else the rank's share of the cores.", "", 1, 4096},
    {"ranks", four_integers, "", "The rank grid. By default the one with the smallest faces.", "", 1,
     max_extent},
    {"reproducible", choice, "off",
     "Whether one back end must give the same results, bit for bit, for any numbers of threads and ranks.",
     "on|off"},
    {"transport", choice, "shared", "How halos travel within a node: through shared memory, or as messages.",
     "shared|messages"},
    {"progress", choice, "poll",
     "How messages are kept moving: between pieces of work, or by a thread that does nothing else.",
     "poll|thread"},
    {"partition", four_integers, "0,0,0,0",
     "The axes along which a rank sends halos to itself, in order to test or time the halo exchange.", "0|1"},
    {"pin", choice, "off", "Bind each thread, the calling one included, to a core.", "on|off"},
    {"numa", choice, "first-touch",
     "Where fields lie: with the thread that uses them, on or across the rank's own memory nodes, or in its "
     "high-bandwidth memory.",
     "first-touch|local|interleave|high-bandwidth"},
    {"tuning", path, "",
     "A file from quarkline tune, which supplies block_y, block_z, slabs, prefetch, stream_links, "
     "stream_stores and fuse where they are not given."},
    {"block_y", integer, "",
     "The extent in y of a cache tile, in rows of vectors. By default it is chosen from the cache size.", "", 1,
     max_extent},
    {"block_z", integer, "",
     "The extent in z of a cache tile, in rows of vectors. By default it is chosen from the cache size.", "", 1,
     max_extent},
    {"slabs", integer, "",
     "The number of slabs in t, each of which is cut into its own cache tiles. By default it is chosen from "
     "the number of threads.",
     "", 1, max_extent},
    {"prefetch", choice, "auto", "Whether the kernels prefetch their data in software.", "auto|on|off"},
    {"stream_links", choice, "auto", "Prefetch links past the outer caches.", "auto|on|off"},
    {"stream_stores", choice, "auto", "Write results past the caches.", "auto|on|off"},
    {"fuse", choice, "auto",
     "Make both Dslashes of the Schur operator in one sweep. Never with reproducible=on.", "auto|on|off"},
    {"verbose", choice, "off", "Print the log of rank 0 on standard error.", "on|off"},
};

constexpr std::string_view site_orders = "lexical|even-first|odd-first|table";
constexpr double most_stride = 1e15;

constexpr OptionSpec layout_specs[] = {
    {"preset", choice, "plain", "An application whose arrays give the defaults of the keys below.",
     application_names},
    {"precision", integer, "64", "Bits in the application's real numbers.", "64|32"},
    {"axis_order", order, "t,z,y,x", "The axes of the lexical order of sites, the slowest first.", "x|y|z|t"},
    {"site_order", choice, "lexical",
     "The order of the sites: lexical, one parity after the other, or the table given to ql_layout_set_sites.",
     site_orders},
    {"padding", integer, "0",
     "The number of spare sites after the last site, and also between the parities of even-first and "
     "odd-first.",
     "", 0, 1e12},
    {"half_length", integer, "",
     "For a site table that keeps the parities apart, the number of positions in each half, spare ones "
     "included.",
     "", 1, 1e12},
    {"separate", subset, "none",
     "The indices that have a separate array for each value, passed as a list of pointers. They are added to "
     "the separate indices of the preset, and none removes those of the preset.",
     "none|directions|parities|fields|s"},
    {"spinor_order", order, "field,site,spin,colour", "The indices of spinors, the slowest first.",
     "site|field|spin|colour"},
    {"field_stride", integer, "",
     "Bytes from one field to the next. By default, this and every other stride leaves no gap.", "", 1,
     most_stride},
    {"site_stride", integer, "", "Bytes from one site of a spinor to the next.", "", 1, most_stride},
    {"spin_stride", integer, "", "Bytes from one spin to the next.", "", 1, most_stride},
    {"colour_stride", integer, "", "Bytes from one colour to the next.", "", 1, most_stride},
    {"s_order", choice, "inner",
     "For domain walls, whether s is the next faster index than the site, or the next slower.", "inner|outer"},
    {"s_stride", integer, "", "Bytes from one s to the next.", "", 1, most_stride},
    {"basis", choice, "degrand-rossi", "The gamma matrices, unless ql_layout_set_gammas gives them.",
     "degrand-rossi|tmlqcd|ukqcd|dirac-pauli|duerr"},
    {"projector", choice, "minus",
     "Whether the forward term of the application's Dslash has 1 - gamma or 1 + gamma.", "minus|plus"},
    {"spread", four_reals, "0,0,0,0",
     "The forward terms of the application's Dslash have a factor exp(i pi spread / L) that is not in its "
     "links."},
    {"link_order", order, "site,direction,row,column", "The indices of links, the slowest first.",
     "site|direction|row|column"},
    {"direction_order", order, "x,y,z,t", "The axis of each of the application's directions.", "x|y|z|t"},
    {"link_sites", choice, "all",
     "The sites that hold links. With odd, each odd site holds U(x) and U(x - mu) for each direction.",
     "all|odd"},
    {"link_site_order", choice, "",
     "The order of the sites in the array of links, if it differs from site_order.", site_orders},
    {"link_padding", integer, "",
     "The number of spare sites in the array of links, if it differs from padding.", "", 0, 1e12},
    {"link_site_stride", integer, "", "Bytes from the links of one site to those of the next.", "", 1,
     most_stride},
    {"direction_stride", integer, "", "Bytes from one direction to the next.", "", 1, most_stride},
    {"row_stride", integer, "", "Bytes from one row to the next.", "", 1, most_stride},
    {"column_stride", integer, "", "Bytes from one column to the next.", "", 1, most_stride},
    {"link_boundary", four_reals, "1,1,1,1",
     "The signs that the application's links already hold on the last slice of each axis. There is no default "
     "with the presets milc, chroma, openqcd, cps and bqcd.",
     "1|-1"},
    {"link_twist", four_reals, "0,0,0,0",
     "The links on the last slice of each axis also hold a factor exp(i pi link_twist)."},
    {"link_spread", four_reals, "0,0,0,0", "All links hold a factor exp(i pi link_spread / L)."},
    {"link_phases", choice, "none",
     "The staggered phases that the links hold, named as in the operator's option phases.", "none|plain|milc"},
};

constexpr OptionSpec gauge_specs[] = {
    {"reunitarise", choice, "off",
     "Project links to the group on import, which lets 64-bit links be compressed.", "on|off"},
};

constexpr OptionSpec file_specs[] = {
    {"checksum", choice, "verify",
     "Whether to refuse a file whose checksum, plaquette, link trace or given size is wrong.", "verify|ignore"},
    {"unitarity", choice, "verify", "Whether to refuse a file in which a link is not unitary to 1e-4.",
     "verify|ignore"},
    {"read_as", choice, "auto",
     "The format of an openQCD or DDalphaAMG file, since the two have the same header. By default the file's "
     "plaquette decides.",
     "auto|openqcd|ddalphaamg"},
};

constexpr OptionSpec overwrite_spec{
    "overwrite", choice, "auto",
    "Whether to replace an existing file. auto replaces only one of the same kind.", "auto|on|off"};

constexpr OptionSpec gauge_output_specs[] = {
    {"format", choice, "auto",
     "The format of the file. auto is the format that the file's extension names, or else ildg.",
     "auto|ildg|nersc|milc|openqcd"},
    {"precision", integer, "", "The bits in each real number of the file. By default 64, but milc has only 32.",
     "64|32"},
    {"rows", integer, "3", "The number of rows that are stored of each link. Only nersc can leave out a row.",
     "3|2"},
    {"label", text, "", "The ensemble's name, in ildg and nersc."},
    {"sequence", integer, "", "The configuration's number, in ildg and nersc.", "", 0, 2147483647},
    {"lfn", text, "", "The logical file name, in ildg."},
    overwrite_spec,
};

constexpr OptionSpec field_output_specs[] = {
    {"format", choice, "auto",
     "The format of the file. auto is npy if the file's extension is npy, and otherwise scidac.",
     "auto|scidac|npy"},
    {"precision", integer, "64", "The bits in each real number of the file.", "64|32"},
    {"label", text, "", "A description of the field, which a scidac file stores."},
    overwrite_spec,
};

constexpr OptionSpec heat_bath_specs[] = {
    gauge_action_specs[0],
    gauge_action_specs[1],
    gauge_action_specs[2],
    gauge_action_specs[3],
    gauge_action_specs[4],
    gauge_action_specs[5],
    gauge_action_specs[6],
    {"updates", integer, "50", "The number of heat-bath sweeps, or of HMC trajectories.", "", 0, 1e9},
    {"overrelaxation", integer, "4", "Overrelaxation sweeps after each heat-bath sweep.", "", 0, 1000},
    {"seed", integer, "1", "The seed of the random numbers.", "", 0, most_seed},
};

constexpr OptionSpec solver_specs[] = {
    {"method", choice, "auto",
     "The solver. auto is the fastest Krylov method for the action, with CG to fall back on, and turns to "
     "multigrid for Wilson-type quarks where that pays. In block-cg, sources share "
     "their search directions. multigrid needs a set-up, which pays off over many solves with light quarks. "
     "sap is GCR with the Schwarz alternating procedure, which communicates least.",
     "auto|cg|bicgstab|block-cg|multigrid|sap"},
    {"precision", choice, "auto",
     "The precision of the iterations, in bits; the result always has 64. auto is 16 where the operator "
     "exceeds the caches and otherwise 32, with higher precisions to fall back on. With multigrid, this is the "
     "precision of the smoother.",
     "auto|64|32|16"},
    {"ssor", choice, "auto",
     "Precondition BiCGStab by SSOR where that is possible, in place of the even-odd decomposition. auto does "
     "so "
     "if the solve turns out to be long, and each thread has enough sites.",
     "auto|on|off"},
    {"tolerance", real, "1e-10", "The residual to reach, relative to the source.", "", 0, loosest_tolerance},
    {"stop", choice, "norm",
     "With slices, the residual on each time slice must also meet the tolerance against the solution there. "
     "With sites, so must the root of the mean over sites of its squared ratio to the solution, as in MILC. "
     "With largest, so must its largest norm on any site against that of the source, as in openQCD. "
     "Unless this is given, quarkline solve holds the slices to 100 times the tolerance.",
     "norm|slices|sites|largest"},
    {"site_tolerance", real, "", "The limit of stop=sites, if it is to differ from the tolerance.", "", 0,
     loosest_tolerance},
    {"absolute_tolerance", real, "0", "A solve also stops when the norm of its residual falls to this value.",
     "", 0},
    {"max_iterations", integer, "10000", "The most iterations for each source.", "", 0, 1e9},
    {"batch", integer, "",
     "The most sources to solve for at once; with block-cg or multigrid, up to 32. By default it is the "
     "fastest number that fits in memory.",
     "", 1, abi::max_masked_sources},
    {"system", choice, "full",
     "The matrix: M, M^dagger M, the Schur operator S, S^dagger S, the staggered M^dagger M on one parity, or "
     "M between four-dimensional quarks.",
     "full|normal|schur|schur-normal|parity-normal|physical"},
    {"dagger", choice, "off", "Use M^dagger in place of M, or S^dagger in place of S.", "on|off"},
    {"guess", choice, "zero", "Whether x holds a guess on entry.", "zero|given"},
    {"deflate", integer, "0",
     "The number of low modes to find by Lanczos when CG first needs them, and to take out of every solve by "
     "CG.",
     "", 0, max_sources},
    {"mg_block", four_integers, "",
     "The extents of an aggregate of multigrid. By default they are the possible ones nearest to 4.", "", 1,
     max_extent},
    {"mg_levels", integer, "",
     "The number of grids, the lattice itself included. By default grids are added until the coarsest has "
     "fewer than 512 sites, as far as the ranks' extents allow. A normal matrix has two, or three on request.",
     "", 2, 5},
    {"mg_vectors", integer, "", "The number of near-null vectors. By default 24, or 32 for a normal matrix.",
     "", 1, max_multigrid_vectors},
    {"mg_setup", choice, "auto",
     "How the near-null vectors are found. auto is adaptive, or chebyshev for a normal matrix.",
     "auto|chebyshev|rational|lanczos|adaptive"},
    {"mg_rounds", integer, "",
     "The number of rounds in which the set-up filters or adapts the near-null vectors. By default 3, or 4 for "
     "a normal matrix.",
     "", 0, 100},
    {"mg_smoother", choice, "auto",
     "The smoother. auto is gauss-seidel, or mr if kappa is above 0.165; for a normal matrix it is chebyshev.",
     "auto|chebyshev|cg|gauss-seidel|mr|sap"},
    {"mg_steps", integer, "", "The steps of the smoother. By default 8, or 3 for a normal matrix.", "", 1,
     1000},
    {"mg_edge", real, "",
     "The lower end of the smoother's polynomial, or the shift of its CG, divided by the largest eigenvalue. "
     "By default 0.15 / "
     "mg_steps.",
     "", 1e-6, 0.9},
    {"mg_coarse", choice, "auto",
     "The coarse solver. auto is gcr; for a normal matrix it is dense up to dimension 8192, and then "
     "chebyshev, or cg under flexible-cg.",
     "auto|dense|cg|chebyshev|gcr"},
    {"mg_coarse_tolerance", real, "",
     "The relative residual of the coarse solver. By default 0.1, or 0.04 for a normal matrix.", "", 1e-6, 0.9},
    {"mg_coarse_modes", integer, "",
     "The number of coarse eigenvectors that the coarse solvers cg and chebyshev deflate. By default three for "
     "each near-null vector.",
     "", 1, max_sources},
    {"mg_outer", choice, "auto",
     "The method that multigrid preconditions. auto is gcr; for a normal matrix it is block-cg, or flexible-cg "
     "if the smoother or the coarse solver is cg.",
     "auto|flexible-cg|block-cg|gcr"},
    {"sap_block", four_integers, "4,4,4,4", "The extents of a block of the Schwarz alternating procedure.", "",
     1, max_extent},
    {"sap_cycles", integer, "",
     "How often it visits each block in one iteration. By default 8, or 3 as a smoother.", "", 1, 100},
    {"sap_sweeps", integer, "4", "The even-odd sweeps over a block at each visit.", "", 1, 100},
};

constexpr OptionSpec field_specs[] = {
    {"sites", choice, "all", "The sites that the field holds.", "all|even|odd"},
    {"precision", integer, "64",
     "The bits in each real number of the field. 16 means fixed point, with a scale for each site.",
     "64|32|16"},
    {"count", integer, "1", "The number of independent spinor fields that the field holds.", "", 1,
     max_sources},
    {"physical", choice, "off", "For action=mobius, whether the field holds four-dimensional quarks.",
     "on|off"},
};

}  // namespace

constinit const OptionTable lattice{"lattice", lattice_specs};
constinit const OptionTable layout{"layout", layout_specs};
constinit const OptionTable gauge{"gauge", gauge_specs};
constinit const OptionTable file{"file", file_specs};
constinit const OptionTable gauge_output{"gauge output", gauge_output_specs};
constinit const OptionTable field_output{"field output", field_output_specs};
constinit const OptionTable heat_bath{"gauge update", heat_bath_specs};
constinit const OptionTable solver{"solver", solver_specs};
constinit const OptionTable field{"field", field_specs};

std::vector<const OptionTable*> all() {
  return {&lattice,          &layout,    &gauge,       &file,         &gauge_output,
          &gauge_action,     &heat_bath, &flow,        &smearing,     &fattening,
          &dirac(),          &solver,    &field,       &field_output, &field_input,
          &quark_smearing(), &noise,     &gauge_fixing};
}

}  // namespace ql::options
