# The flags of all our own code. There is no -march and no -ffast-math: one binary runs on every CPU, and rounds as
# it is written.
set(oldest_GNU 11.1)
set(oldest_Clang 16)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR "Quarkline needs GCC ${oldest_GNU} or Clang ${oldest_Clang} at least, but ${CMAKE_CXX_COMPILER} is "
    "version ${CMAKE_CXX_COMPILER_VERSION}. Choose another with -DCMAKE_CXX_COMPILER.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(quarkline_warnings INTERFACE)
target_compile_options(quarkline_warnings INTERFACE "$<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:C,CXX>:-Wpedantic;-Wshadow>" $<$<AND:$<BOOL:${QUARKLINE_WERROR}>,$<NOT:$<COMPILE_LANGUAGE:CUDA>>>:-Werror>)
# In Fortran this warns of every constant of an include file.
target_compile_options(quarkline_warnings INTERFACE $<$<COMPILE_LANGUAGE:Fortran>:-Wno-unused-parameter>)
if(QUARKLINE_SANITIZE)
  target_compile_options(quarkline_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${QUARKLINE_SANITIZE};-fno-sanitize-recover=all>")
  target_link_options(quarkline_warnings INTERFACE -fsanitize=${QUARKLINE_SANITIZE})
endif()
if(QUARKLINE_FUZZ)
  # Input does not steer the kernels, and tracing them is slow.
  set(is_kernel "$<BOOL:$<TARGET_PROPERTY:QUARKLINE_KERNELS>>")
  target_compile_options(quarkline_warnings INTERFACE "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<NOT:${is_kernel}>>:-fsanitize=fuzzer-no-link>")
endif()

add_library(quarkline_flags INTERFACE)
target_link_libraries(quarkline_flags INTERFACE quarkline_warnings)
target_include_directories(quarkline_flags INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(quarkline_flags INTERFACE QL_COLOURS=${QUARKLINE_COLOURS})
# A host project with no build type still wants a fast solver.
target_compile_options(quarkline_flags INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-ffp-contract=off> $<$<CONFIG:>:-O2>)

# A complex product is four real ones, with no library call to rescue infinities.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-fcx-fortran-rules QUARKLINE_HAS_FORTRAN_RULES)
if(QUARKLINE_HAS_FORTRAN_RULES)
  target_compile_options(quarkline_flags INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-fcx-fortran-rules>)
endif()
