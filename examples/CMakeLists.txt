add_executable(example_solve solve.c)
target_link_libraries(example_solve PRIVATE Quarkline::quarkline quarkline_warnings m)
set_target_properties(example_solve PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)

if(QUARKLINE_MPI)
  add_executable(example_solve_mpi solve_mpi.c)
  target_link_libraries(example_solve_mpi PRIVATE Quarkline::quarkline quarkline_warnings MPI::MPI_C)
endif()
