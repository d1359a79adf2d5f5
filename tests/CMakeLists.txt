find_package(Catch2 REQUIRED)
# The system's Python is the one that has its packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# The array helpers do the tests' arithmetic and are optimised. The rest is not worth the build time.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC quarkline_internal Catch2::Catch2WithMain)
target_compile_options(test_support INTERFACE -O0)

# Threads and ranks outnumber cores here, so none may spin.
set(environment OMP_WAIT_POLICY=passive PYTHONDONTWRITEBYTECODE=1
  QUARKLINE_COMMAND=$<TARGET_FILE:quarkline_command> QUARKLINE_LIBRARY=$<TARGET_FILE:quarkline>)

if(QUARKLINE_MPI)
  execute_process(COMMAND ${MPIEXEC_EXECUTABLE} --version OUTPUT_VARIABLE launcher ERROR_QUIET)
  if(launcher MATCHES "Open MPI|OpenRTE")
    set(mpirun ${MPIEXEC_EXECUTABLE} --oversubscribe --allow-run-as-root --bind-to none -n)
    set(rank_counts 2 3 4 6 8 16)
  else()
    # MPICH spins in its own blocking calls, which makes more ranks than this very slow on a few cores.
    set(mpirun ${MPIEXEC_EXECUTABLE} -n)
    set(rank_counts 2 3 4)
  endif()
  list(JOIN mpirun " " mpirun_words)
  list(GET rank_counts -1 most_ranks)
  list(APPEND environment "QUARKLINE_MPIRUN=${mpirun_words}" QUARKLINE_MOST_RANKS=${most_ranks})
endif()

function(quarkline_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

set(folders base arch comm lattice io gauge operators solvers measure api)
list(TRANSFORM folders APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_executable(unit_tests ${sources})
target_link_libraries(unit_tests PRIVATE test_support)
foreach(folder IN LISTS folders)
  quarkline_test(${folder} unit_tests [${folder}])
endforeach()

quarkline_test(chroma unit_tests [chroma])
set_tests_properties(chroma PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")

foreach(target IN LISTS quarkline_flagged_targets)
  add_dependencies(unit_tests quarkline_${target}_unoptimised)
  quarkline_test(objects_${target} Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/arch/check_objects.py ${target}
    "$<TARGET_OBJECTS:quarkline_${target}>" "$<TARGET_OBJECTS:quarkline_${target}_unoptimised>")
endforeach()

foreach(script command written_files real_files older_cpus)
  quarkline_test(cli_${script} Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${script}.py)
endforeach()
quarkline_test(example_solve example_solve)

if(QUARKLINE_MPI)
  add_executable(mpi_tests mpi/mpi_test.cpp)
  target_link_libraries(mpi_tests PRIVATE test_support quarkline_mpi)
  foreach(ranks IN LISTS rank_counts)
    quarkline_test(mpi_${ranks} ${mpirun} ${ranks} $<TARGET_FILE:mpi_tests>)
  endforeach()
  quarkline_test(mpi_cli Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_ranks.py)
  quarkline_test(mpi_example ${mpirun} 2 $<TARGET_FILE:example_solve_mpi>)
endif()
