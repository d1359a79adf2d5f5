# The plug-ins of the hip and sycl back ends. Each is arch/gpu, built by its vendor's compiler. Sets plug_ins.
set(plug_ins)

function(quarkline_add_plug_in name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "COMPILER" "DRIVER;COMPILE;LINK")
  set(definitions QL_VERSION="${PROJECT_VERSION}" QL_TARGET=on_${name} QL_TARGET_NAME="${name}"
    QL_TARGET_SIMD="arch/gpu/simd.hpp" QL_GPU_VENDOR="arch/${name}/vendor.hpp")
  # These files have no kernels, and use nothing of the vendor's.
  set(plain_sources arch/gpu/runtime.cpp arch/gpu/residency.cpp arch/plug_in_entry.cpp)
  add_library(quarkline_${name}_objects OBJECT ${plain_sources})
  target_link_libraries(quarkline_${name}_objects PRIVATE quarkline_flags fmt::fmt-header-only)
  target_compile_definitions(quarkline_${name}_objects PRIVATE ${definitions})
  list(REMOVE_ITEM gpu_sources ${plain_sources})

  list(TRANSFORM definitions PREPEND -D)
  set(flags -std=c++20 -O2 -fPIC -fvisibility=hidden -ffp-contract=off -Wall -Wextra $<$<BOOL:${QUARKLINE_WERROR}>:-Werror>
    -I${PROJECT_SOURCE_DIR} -idirafter${Random123_INCLUDE_DIR} -DQL_COLOURS=${QUARKLINE_COLOURS} ${definitions})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${name})
  set(objects $<TARGET_OBJECTS:quarkline_${name}_objects>)
  foreach(source IN LISTS gpu_sources arg_DRIVER)
    cmake_path(GET source STEM stem)
    set(object ${PROJECT_BINARY_DIR}/${name}/${stem}.o)
    add_custom_command(OUTPUT ${object} DEPENDS ${source} DEPFILE ${object}.d VERBATIM COMMAND_EXPAND_LISTS
      COMMAND ${arg_COMPILER} ${flags} ${arg_COMPILE} -MD -MF ${object}.d -c ${PROJECT_SOURCE_DIR}/${source} -o ${object})
    list(APPEND objects ${object})
  endforeach()
  set(library ${PROJECT_BINARY_DIR}/libquarkline-${name}.so)
  add_custom_command(OUTPUT ${library} DEPENDS quarkline_${name}_objects ${objects} VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${arg_COMPILER} -shared ${objects} ${arg_LINK} -Wl,--no-undefined -o ${library})
  add_custom_target(quarkline_${name} ALL DEPENDS ${library})
  set(plug_ins ${plug_ins} ${library} PARENT_SCOPE)
endfunction()

if(QUARKLINE_HIP)
  find_program(QUARKLINE_HIP_COMPILER hipcc REQUIRED)
  set(QUARKLINE_HIP_GPUS gfx90a CACHE STRING "The GPUs for which the hip back end is compiled")
  list(TRANSFORM QUARKLINE_HIP_GPUS PREPEND --offload-arch= OUTPUT_VARIABLE gpus)
  quarkline_add_plug_in(hip COMPILER ${QUARKLINE_HIP_COMPILER} DRIVER arch/cuda/driver.cpp arch/cuda/products.cpp
    COMPILE ${gpus} -x hip -Wno-unused-command-line-argument -Wno-pass-failed -Wno-unused-const-variable LINK ${gpus} -ldl)
endif()

if(QUARKLINE_SYCL)
  find_program(QUARKLINE_SYCL_COMPILER icpx REQUIRED)
  set(QUARKLINE_SUB_GROUP 16 CACHE STRING "The threads in a sub-group of the sycl back end")
  # A kernel is compiled for the device when it is first used.
  set(both -fsycl -fsycl-device-code-split=per_kernel -fp-model=precise)
  quarkline_add_plug_in(sycl COMPILER ${QUARKLINE_SYCL_COMPILER} DRIVER arch/sycl/driver.cpp
    COMPILE ${both} -Wno-overriding-option -DQL_SUB_GROUP=${QUARKLINE_SUB_GROUP} LINK ${both})
endif()

# The library and the programs find a plug-in through their own search paths.
if(plug_ins)
  list(APPEND CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR})
endif()
