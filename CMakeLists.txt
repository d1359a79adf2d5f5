cmake_minimum_required(VERSION 3.22)
project(Quarkline VERSION 0.1.0 LANGUAGES C CXX)

option(QUARKLINE_MPI "Run across MPI ranks" ON)
option(QUARKLINE_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(QUARKLINE_WERROR "Treat warnings as errors" OFF)
set(QUARKLINE_SANITIZE "" CACHE STRING "Sanitizers, as in address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

# One list of sources per folder. A folder includes only those before it, which scripts/check_folders.py holds.
function(quarkline_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

quarkline_sources(library_sources base arch comm lattice io gauge operators solvers measure api)
list(REMOVE_ITEM library_sources api/mpi_api.cpp comm/world.cpp)
add_library(quarkline_objects OBJECT ${library_sources})
set(objects $<TARGET_OBJECTS:quarkline_objects>)
target_link_libraries(quarkline_objects PUBLIC quarkline_flags quarkline_dependencies)
target_compile_definitions(quarkline_objects PRIVATE QL_VERSION="${PROJECT_VERSION}")

if(QUARKLINE_MPI)
  quarkline_sources(mpi_sources comm/mpi)
  add_library(quarkline_mpi_objects OBJECT ${mpi_sources} api/mpi_api.cpp)
  target_link_libraries(quarkline_mpi_objects PRIVATE quarkline_flags quarkline_dependencies quarkline_mpi)
  list(APPEND objects $<TARGET_OBJECTS:quarkline_mpi_objects>)
endif()

quarkline_add_target(scalar)
quarkline_add_target(qpx)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  quarkline_add_target(avx2 TUNED FLAGS -mavx2 -mfma)
  quarkline_add_target(avx512 TUNED FLAGS -mavx512f -mfma)
endif()

# What hosts link: the C API and nothing else.
add_library(quarkline SHARED ${objects} ${quarkline_target_objects})
target_link_libraries(quarkline PRIVATE quarkline_flags quarkline_dependencies quarkline_mpi)
target_link_options(quarkline PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_include_directories(quarkline PUBLIC ${PROJECT_SOURCE_DIR}/include)
set_target_properties(quarkline PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(Quarkline::quarkline ALIAS quarkline)

# What our own programs and tests link: the same objects with their C++ interfaces, and the benchmarks.
quarkline_sources(perf_sources perf)
list(REMOVE_ITEM perf_sources perf/overlap_bench.cpp)
add_library(quarkline_world OBJECT comm/world.cpp)
target_link_libraries(quarkline_world PRIVATE quarkline_flags quarkline_dependencies quarkline_mpi)
add_library(quarkline_internal STATIC ${objects} ${quarkline_target_objects} ${perf_sources} $<TARGET_OBJECTS:quarkline_world>)
target_link_libraries(quarkline_internal PUBLIC quarkline_flags quarkline_dependencies INTERFACE $<LINK_ONLY:quarkline_mpi>)

quarkline_sources(cli_sources cli)
add_executable(quarkline_command ${cli_sources})
target_link_libraries(quarkline_command PRIVATE quarkline_internal CLI11::CLI11 nlohmann_json::nlohmann_json)
# Nothing in the command is timed, and its two libraries are slow to optimise.
target_compile_options(quarkline_command PRIVATE -O0)
set_target_properties(quarkline_command PROPERTIES OUTPUT_NAME quarkline)

if(QUARKLINE_MPI)
  add_executable(quarkline-overlap perf/overlap_bench.cpp)
  target_link_libraries(quarkline-overlap PRIVATE quarkline_internal quarkline_mpi)
endif()

if(QUARKLINE_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
