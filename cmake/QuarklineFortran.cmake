# Defines Quarkline::fortran in a project that has enabled Fortran. A module file belongs to one compiler, so the host's
# own builds it.
function(quarkline_add_fortran_module source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET quarkline_fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/quarkline_modules)
  add_library(quarkline_fortran STATIC EXCLUDE_FROM_ALL ${source})
  set_target_properties(quarkline_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(quarkline_fortran PUBLIC ${modules})
  target_link_libraries(quarkline_fortran PUBLIC Quarkline::quarkline)
  add_library(Quarkline::fortran ALIAS quarkline_fortran)
endfunction()
