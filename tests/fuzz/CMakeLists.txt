find_package(nlohmann_json REQUIRED)
add_library(fuzz_targets OBJECT entry.cpp gauge_files.cpp option_words.cpp other_files.cpp spinor_files.cpp
  targets.cpp ${PROJECT_SOURCE_DIR}/cli/config_file.cpp)
target_link_libraries(fuzz_targets PUBLIC test_hosts nlohmann_json::nlohmann_json)
target_compile_options(fuzz_targets PRIVATE -O0)
set_target_properties(fuzz_targets PROPERTIES UNITY_BUILD ON)

add_executable(fuzz_tests fuzz_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets test_support)
quarkline_test(fuzz_files fuzz_tests [files])
# Its solves take minutes without optimisation, so the subset for sanitizers leaves it out.
quarkline_test(fuzz_options fuzz_tests [options])

if(QUARKLINE_FUZZ)
  foreach(name gauge_files spinor_files other_files option_words)
    add_executable(${name})
    target_link_libraries(${name} PRIVATE fuzz_targets)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
