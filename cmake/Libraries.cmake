# What hosts link: the C API and nothing else, from the list `objects`.
add_library(quarkline SHARED ${objects} ${cuda_objects})
target_link_libraries(quarkline PRIVATE quarkline_flags quarkline_dependencies quarkline_mpi ${cuda_libraries})
target_link_options(quarkline PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(quarkline PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(Quarkline::quarkline ALIAS quarkline)

# The archive names the very files that it was built against, so that a host in C or Fortran alone can link it.
get_target_property(fmt_library fmt::fmt LOCATION)
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX [[c\+\+|^m$]])
set(static_libraries ${fmt_library} ${ZLIB_LIBRARIES} ${hwloc_LINK_LIBRARIES} ${numa_LINK_LIBRARIES}
  ${cuda_libraries} ${CMAKE_DL_LIBS} rt ${OpenMP_CXX_LIBRARIES} ${cxx_runtime})
if(QUARKLINE_MPI)
  list(PREPEND static_libraries ${MPI_C_LIBRARIES})
endif()
add_library(quarkline_static STATIC ${objects} ${cuda_objects})
target_link_libraries(quarkline_static INTERFACE ${static_libraries})
set_target_properties(quarkline_static PROPERTIES OUTPUT_NAME quarkline EXPORT_NAME static)
add_library(Quarkline::static ALIAS quarkline_static)

foreach(library quarkline quarkline_static)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endforeach()

include(cmake/QuarklineFortran.cmake)
quarkline_add_fortran_module(${PROJECT_SOURCE_DIR}/include/quarkline.f90)
set(Quarkline_MPI ${QUARKLINE_MPI} CACHE INTERNAL "As find_package sets it")
