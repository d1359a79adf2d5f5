# All from the system's packages, which scripts/packages lists.
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(ZLIB REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
pkg_check_modules(numa REQUIRED IMPORTED_TARGET numa)
find_path(Random123_INCLUDE_DIR Random123/philox.h REQUIRED)
find_path(Boost_INCLUDE_DIR boost/multiprecision/cpp_bin_float.hpp REQUIRED)

add_library(quarkline_dependencies INTERFACE)
target_link_libraries(quarkline_dependencies INTERFACE OpenMP::OpenMP_CXX ZLIB::ZLIB fmt::fmt PkgConfig::hwloc PkgConfig::numa
  Eigen3::Eigen ${CMAKE_DL_LIBS} rt)
target_include_directories(quarkline_dependencies SYSTEM INTERFACE ${Random123_INCLUDE_DIR} ${Boost_INCLUDE_DIR})

# Apart, so that only the few files that use MPI can see it.
add_library(quarkline_mpi INTERFACE)
if(QUARKLINE_MPI)
  find_package(MPI 3.0 REQUIRED COMPONENTS C)
  target_link_libraries(quarkline_mpi INTERFACE MPI::MPI_C)
  target_compile_definitions(quarkline_mpi INTERFACE QL_WITH_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
