# The cuda back end, if nvcc is found. Sets cuda_objects, and cuda_libraries for what links them.
set(cuda_sources ${gpu_sources} arch/cuda/driver.cpp arch/cuda/products.cpp arch/cuda/present.cpp)
set(cuda_definitions QL_TARGET=cuda QL_TARGET_NAME="cuda" QL_TARGET_SIMD="arch/gpu/simd.hpp" QL_GPU_VENDOR="arch/cuda/vendor.hpp")
set(cuda_objects $<TARGET_OBJECTS:quarkline_cuda>)
set(cuda_libraries)

if(QUARKLINE_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT QUARKLINE_CUDA OR NOT CMAKE_CUDA_COMPILER)
  add_library(quarkline_cuda OBJECT arch/cuda/absent.cpp)
  target_link_libraries(quarkline_cuda PRIVATE quarkline_flags)
  return()
endif()

enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "The cuda back end needs nvcc 12 or later. -DQUARKLINE_CUDA=OFF leaves it out.")
endif()
# The static run-time looks for the driver only when it is first called.
find_library(cudart_static cudart_static HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
set(cuda_libraries ${cudart_static} rt pthread)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
# CMake knows this from version 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)

add_library(quarkline_cuda OBJECT ${cuda_sources})
set_source_files_properties(${cuda_sources} PROPERTIES LANGUAGE CUDA)
set_source_files_properties(arch/gpu/runtime.cpp arch/gpu/residency.cpp arch/cuda/present.cpp PROPERTIES LANGUAGE CXX)
target_include_directories(quarkline_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ${Random123_INCLUDE_DIR})
target_link_libraries(quarkline_cuda PRIVATE quarkline_flags fmt::fmt)
target_compile_definitions(quarkline_cuda PRIVATE ${cuda_definitions})
# One pass of the compiler serves both generations, and a later GPU's driver.
set_target_properties(quarkline_cuda PROPERTIES CUDA_STANDARD 20 CUDA_EXTENSIONS OFF CUDA_ARCHITECTURES OFF CUDA_VISIBILITY_PRESET hidden)
set(cuda_flags --expt-relaxed-constexpr -fmad=false --generate-code=arch=compute_80,code=[sm_80,sm_90,compute_80]
  -Xfatbin=-compress-all -Xptxas=-v $<$<BOOL:${QUARKLINE_WERROR}>:--Werror=all-warnings>)
target_compile_options(quarkline_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
