# A project of its own, which uses an installed Quarkline:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build-examples
cmake_minimum_required(VERSION 3.22)
project(QuarklineExamples LANGUAGES C Fortran)

if(NOT TARGET Quarkline::quarkline)
  find_package(Quarkline 0.1 REQUIRED)
endif()

add_executable(solve solve.c)
target_link_libraries(solve PRIVATE Quarkline::quarkline m)
set_target_properties(solve PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)

add_executable(doi doi.f)
target_link_libraries(doi PRIVATE Quarkline::static)

if(Quarkline_MPI)
  find_package(MPI REQUIRED COMPONENTS C Fortran)

  add_executable(own_cg own_cg.c)
  target_link_libraries(own_cg PRIVATE Quarkline::quarkline MPI::MPI_C m)

  add_executable(solve_mpi solve_mpi.f90)
  target_link_libraries(solve_mpi PRIVATE Quarkline::fortran MPI::MPI_Fortran)
endif()
