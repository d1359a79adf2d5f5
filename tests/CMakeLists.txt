find_package(Catch2 REQUIRED)
# The system's Python is the one that has its packages.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

# clang-tidy looks for its settings beside the unit that it reads.
configure_file(.clang-tidy .clang-tidy COPYONLY)

# The array helpers do the tests' arithmetic and are optimised. The rest is not worth the build time.
# Those that need no Catch2 are apart, since libFuzzer has a main of its own.
file(GLOB support CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} support/*.cpp)
set(checks support/asqtad.cpp support/coarse_checks.cpp support/properties.cpp)
list(REMOVE_ITEM support ${checks})
add_library(test_hosts STATIC ${support})
target_link_libraries(test_hosts PUBLIC quarkline_internal)
add_library(test_support STATIC ${checks})
target_link_libraries(test_support PUBLIC test_hosts Catch2::Catch2WithMain)
target_compile_options(test_support INTERFACE -O0)
quarkline_join_folders(test_hosts test_support)

# Threads and ranks outnumber cores here, so none may spin.
set(environment OMP_WAIT_POLICY=passive PYTHONDONTWRITEBYTECODE=1
  QUARKLINE_COMMAND=$<TARGET_FILE:quarkline_command> QUARKLINE_BUILD=${PROJECT_BINARY_DIR}
  PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/cli)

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

# A Debug build shows every inline function that could leak.
foreach(target IN LISTS quarkline_flagged_targets)
  quarkline_test(objects_${target} Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/arch/check_objects.py ${target}
    "$<TARGET_OBJECTS:quarkline_${target}>")
endforeach()

# All other tests hold reference values or files of SU(3).
if(NOT QUARKLINE_COLOURS EQUAL 3)
  add_executable(colour_tests operators/colours_test.cpp)
  target_link_libraries(colour_tests PRIVATE test_support)
  quarkline_test(colours colour_tests)
  return()
endif()

set(folders base arch comm lattice io gauge operators solvers measure hmc api perf)
list(TRANSFORM folders APPEND /*_test.cpp OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_library(unit_test_objects OBJECT ${sources})
target_link_libraries(unit_test_objects PRIVATE test_support)
target_compile_definitions(unit_test_objects PRIVATE QL_SYMBOLS="${PROJECT_SOURCE_DIR}/api/symbols.txt")
quarkline_join_folders(unit_test_objects)
add_executable(unit_tests)
target_link_libraries(unit_tests PRIVATE unit_test_objects test_support)
foreach(folder IN LISTS folders)
  quarkline_test(${folder} unit_tests [${folder}])
endforeach()

quarkline_test(bad_input unit_tests [bad_input])
quarkline_test(few_threads unit_tests [few])
set_property(TEST few_threads APPEND PROPERTY ENVIRONMENT OMP_THREAD_LIMIT=2)

add_executable(memory_tests memory/allocation_test.cpp memory/allocations.cpp memory/footprint_test.cpp)
target_link_libraries(memory_tests PRIVATE test_support)
set(wrapped_allocations malloc calloc aligned_alloc _Znwm _ZnwmSt11align_val_t)
list(TRANSFORM wrapped_allocations PREPEND LINKER:--wrap=)
target_link_options(memory_tests PRIVATE ${wrapped_allocations})
quarkline_join_folders(memory_tests)
quarkline_test(allocation memory_tests [allocation])
quarkline_test(footprint memory_tests [footprint])
set(exact_heap GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
set_property(TEST footprint APPEND PROPERTY ENVIRONMENT ${exact_heap})

add_subdirectory(fuzz)
add_subdirectory(hosts)

quarkline_test(colours unit_tests [colours])
quarkline_test(chroma unit_tests [chroma])
quarkline_test(asqtad unit_tests [asqtad])
quarkline_test(gpu unit_tests [needs_gpu])
set_tests_properties(chroma asqtad gpu PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")

foreach(script command generate programmes chains boundaries written_files real_files older_cpus)
  quarkline_test(cli_${script} Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${script}.py)
endforeach()

quarkline_test(tables_are_current Python3::Interpreter ${PROJECT_SOURCE_DIR}/perf/tables.py --check)
quarkline_test(released Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/released/test_released.py)

# The examples are compiled here for their warnings. The test of the installation builds them again, and runs them.
add_subdirectory(../examples examples)
get_directory_property(examples DIRECTORY ../examples BUILDSYSTEM_TARGETS)
foreach(target quarkline_fortran ${examples})
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES quarkline_warnings)
endforeach()
quarkline_test(install Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/install/test_install.py)

# Old codes are often built to trap.
function(quarkline_fortran_program name source)
  add_executable(${name} fortran/${source})
  target_link_libraries(${name} PRIVATE Quarkline::fortran quarkline_warnings ${ARGN})
  target_compile_options(${name} PRIVATE -fcheck=all -ffpe-trap=invalid,zero,overflow)
endfunction()
quarkline_fortran_program(module_test module_test.f90)
quarkline_fortran_program(plain_test plain_test.f)
quarkline_test(fortran_module module_test)
quarkline_test(fortran_77 plain_test)
quarkline_test(fortran_is_current Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/generate_fortran.py --check)

if(QUARKLINE_MPI)
  file(GLOB sources CONFIGURE_DEPENDS mpi/*_test.cpp)
  add_library(mpi_test_objects OBJECT ${sources})
  target_link_libraries(mpi_test_objects PRIVATE test_support quarkline_mpi)
  quarkline_join_folders(mpi_test_objects)
  add_executable(mpi_tests)
  target_link_libraries(mpi_tests PRIVATE mpi_test_objects test_support quarkline_mpi)
  foreach(ranks IN LISTS rank_counts)
    # The tags of a test say on how many ranks it runs. Most limits only save time.
    set(selection "~[.]")
    foreach(most 2 3 4 6)
      if(ranks GREATER most)
        string(APPEND selection "~[up_to_${most}]")
      endif()
    endforeach()
    if(ranks MATCHES "[13579]$")
      string(APPEND selection "~[even_ranks]")
    endif()
    quarkline_test(mpi_${ranks} ${mpirun} ${ranks} $<TARGET_FILE:mpi_tests> ${selection})
  endforeach()
  foreach(ranks 2 4)
    quarkline_test(mpi_asqtad_${ranks} ${mpirun} ${ranks} $<TARGET_FILE:mpi_tests> [asqtad])
    set_tests_properties(mpi_asqtad_${ranks} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped: ")
  endforeach()
  set_property(TEST mpi_2 APPEND PROPERTY ENVIRONMENT ${exact_heap})
  add_executable(mpi_memory_tests memory/ranks_test.cpp memory/allocations.cpp)
  target_link_libraries(mpi_memory_tests PRIVATE test_support quarkline_mpi)
  target_link_options(mpi_memory_tests PRIVATE ${wrapped_allocations})
  quarkline_test(mpi_allocation ${mpirun} 2 $<TARGET_FILE:mpi_memory_tests>)
  quarkline_test(mpi_cli Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_ranks.py)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  quarkline_fortran_program(communicator_test communicator_test.f90 MPI::MPI_Fortran)
  quarkline_test(mpi_fortran ${mpirun} 3 $<TARGET_FILE:communicator_test>)
  quarkline_test(manual Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/docs/test_manual.py)
endif()

add_subdirectory(cuda)
