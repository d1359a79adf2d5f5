# GCC can give two live arrays one stack slot when it has hoisted their addresses out of a loop. Version 12 does
# so in the qpx hop at -O2, with wrong results. Its note on passing aligned structs concerns GCC 4.6.
set(quarkline_kernel_flags "$<$<CXX_COMPILER_ID:GNU>:-fstack-reuse=none;-Wno-psabi>")

# quarkline_add_target(<name> [VARIANT <suffix>] [TUNED] [FLAGS ...]) builds the back end in arch/<name>. A back end that is
# built several times with different flags gives each copy a VARIANT, which ends the name of its namespace.
#
# Each file of arch/cpu is compiled for it, unless arch/<name> has one of the same name. Only these objects get
# the target's flags. TUNED forces the inlining and unrolling of site kernels, except in a Debug build.
function(quarkline_add_target name)
  cmake_parse_arguments(PARSE_ARGV 1 target "TUNED" "VARIANT" "FLAGS")
  set(copy ${name}${target_VARIANT})
  file(GLOB families CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/arch/cpu ${PROJECT_SOURCE_DIR}/arch/cpu/*.cpp)
  set(sources)
  foreach(family IN LISTS families)
    if(EXISTS ${PROJECT_SOURCE_DIR}/arch/${name}/${family})
      list(APPEND sources arch/${name}/${family})
    else()
      list(APPEND sources arch/cpu/${family})
    endif()
  endforeach()

  add_library(quarkline_${copy} OBJECT ${sources})
  set_target_properties(quarkline_${copy} PROPERTIES QUARKLINE_KERNELS ON)
  target_link_libraries(quarkline_${copy} PRIVATE quarkline_flags)
  target_compile_options(quarkline_${copy} PRIVATE ${target_FLAGS} ${quarkline_kernel_flags})
  target_compile_definitions(quarkline_${copy} PRIVATE
    QL_TARGET=${copy} QL_TARGET_NAME="${name}" QL_TARGET_SIMD="arch/${name}/simd.hpp")
  if(target_TUNED AND NOT QUARKLINE_SANITIZE)
    target_compile_definitions(quarkline_${copy} PRIVATE $<$<NOT:$<CONFIG:Debug>>:QL_TUNED>)
    target_compile_options(quarkline_${copy} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O3>)
  endif()

  set(quarkline_target_objects ${quarkline_target_objects} $<TARGET_OBJECTS:quarkline_${copy}> PARENT_SCOPE)
  if(target_FLAGS)
    set(quarkline_flagged_targets ${quarkline_flagged_targets} ${copy} PARENT_SCOPE)
  endif()
endfunction()

# Kernels that all CPU back ends share. They are tuned, but get no target's flags.
function(quarkline_add_shared_kernels)
  add_library(quarkline_shared_kernels OBJECT ${ARGN})
  set_target_properties(quarkline_shared_kernels PROPERTIES QUARKLINE_KERNELS ON)
  target_link_libraries(quarkline_shared_kernels PRIVATE quarkline_flags quarkline_dependencies)
  target_compile_options(quarkline_shared_kernels PRIVATE ${quarkline_kernel_flags})
  if(NOT QUARKLINE_SANITIZE)
    target_compile_definitions(quarkline_shared_kernels PRIVATE $<$<NOT:$<CONFIG:Debug>>:QL_TUNED>)
  endif()
  set(quarkline_target_objects ${quarkline_target_objects} $<TARGET_OBJECTS:quarkline_shared_kernels> PARENT_SCOPE)
endfunction()
