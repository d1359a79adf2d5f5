# What our own programs and tests link: the list `objects` with their C++ interfaces, and the benchmarks.
quarkline_sources(perf_sources perf)
list(REMOVE_ITEM perf_sources perf/overlap_bench.cpp)
add_library(quarkline_world OBJECT comm/world.cpp)
target_link_libraries(quarkline_world PRIVATE quarkline_flags quarkline_dependencies quarkline_mpi)
add_library(quarkline_internal STATIC ${objects} ${cuda_objects} ${perf_sources} $<TARGET_OBJECTS:quarkline_world>)
target_link_libraries(quarkline_internal PUBLIC quarkline_flags quarkline_dependencies INTERFACE $<LINK_ONLY:quarkline_mpi>
  ${cuda_libraries})

find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
quarkline_sources(cli_sources cli)
add_executable(quarkline_command ${cli_sources})
target_link_libraries(quarkline_command PRIVATE quarkline_internal CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing in the command is timed, and its two libraries are slow to optimise.
target_compile_options(quarkline_command PRIVATE -O0)
set_target_properties(quarkline_command PROPERTIES OUTPUT_NAME quarkline)
quarkline_join_folders(quarkline_internal quarkline_command)
# The command looks for this script beside itself.
configure_file(scripts/plot_history.py quarkline-plot COPYONLY)

if(QUARKLINE_MPI)
  add_executable(quarkline-overlap perf/overlap_bench.cpp)
  target_link_libraries(quarkline-overlap PRIVATE quarkline_internal quarkline_mpi)
endif()

# It needs no test library, and so can be cross-compiled.
add_executable(compare_kernels EXCLUDE_FROM_ALL tests/arch/compare_kernels.cpp)
target_link_libraries(compare_kernels PRIVATE quarkline_internal)
