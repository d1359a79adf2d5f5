# The Python package. The target quarkline_python lays it out in python/ of the build, from where it can be imported.
# The component `python` holds what a wheel needs besides the sources in python/quarkline.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

set(python_package ${PROJECT_BINARY_DIR}/python/quarkline)
file(GLOB sources CONFIGURE_DEPENDS python/quarkline/*.py python/quarkline/py.typed)
file(GLOB old_links ${python_package}/*.py)
file(REMOVE ${old_links} ${python_package}/py.typed)
file(MAKE_DIRECTORY ${python_package})
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${python_package}/${name} SYMBOLIC)
endforeach()

# The binding takes the names of the functions and the constants from the header.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/quarkline.h)
file(READ include/quarkline.h header)
string(REGEX MATCHALL "QL_API int ql_[a-z0-9_]+" functions "${header}")
list(TRANSFORM functions REPLACE "QL_API int (.*)" "QL_FUNCTION(\\1)")
string(REGEX MATCHALL "QL_[A-Z0-9_]+ = [0-9]" constants "${header}")
list(TRANSFORM constants REPLACE "(.*) = ." "QL_CONSTANT(\\1)")
string(JOIN "\n" names ${functions} ${constants})
file(CONFIGURE OUTPUT binding/api_names.inc CONTENT "${names}\n")

quarkline_sources(binding_sources python/binding)
nanobind_build_library(nanobind-static AS_SYSINCLUDE)
# The linter reads the compilation database, and nanobind's own sources are not ours to lint.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(quarkline_binding OBJECT ${binding_sources})
target_link_libraries(quarkline_binding PRIVATE quarkline_flags quarkline_dependencies nanobind-static)
target_include_directories(quarkline_binding PRIVATE ${PROJECT_BINARY_DIR}/binding)
quarkline_join_folders(quarkline_binding)

# A module holds the whole library, so a wheel needs no libquarkline.
function(quarkline_add_module target folder)
  nanobind_add_module(${target} ${ARGN} $<TARGET_OBJECTS:quarkline_binding> $<TARGET_OBJECTS:quarkline_objects>
    ${quarkline_target_objects} ${cuda_objects})
  target_link_libraries(${target} PRIVATE quarkline_flags quarkline_dependencies ${cuda_libraries})
  target_link_options(${target} PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/python/binding/exports.map)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${python_package}/${folder}
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} LIBRARY DESTINATION quarkline/${folder} COMPONENT python EXCLUDE_FROM_ALL)
  add_dependencies(quarkline_python ${target})
endfunction()

set(stubs ${python_package}/_core.pyi ${python_package}/_keywords.pyi)
add_custom_command(OUTPUT ${stubs} DEPENDS quarkline_module python/generate_stubs.py
  COMMAND ${Python_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/python/generate_stubs.py ${python_package} VERBATIM)
add_custom_target(quarkline_python ALL DEPENDS ${stubs})
install(FILES ${stubs} DESTINATION quarkline COMPONENT python EXCLUDE_FROM_ALL)

# There is always a module without MPI, so that a wheel also works on a machine that lacks the MPI of its build.
quarkline_add_module(quarkline_module . api/mpi_api.cpp)
if(QUARKLINE_MPI)
  quarkline_add_module(quarkline_mpi_module _mpi $<TARGET_OBJECTS:quarkline_mpi_objects>)
  target_link_libraries(quarkline_mpi_module PRIVATE quarkline_mpi)
endif()
