# A Fortran host that brings Quarkline in from the git repository at URL. It builds the whole library again, so it is
# not one of the usual tests.
cmake_minimum_required(VERSION 3.22)
project(FetchingHost LANGUAGES Fortran)

include(FetchContent)
FetchContent_Declare(Quarkline GIT_REPOSITORY ${URL} GIT_TAG ${TAG})
FetchContent_MakeAvailable(Quarkline)

add_executable(host ${quarkline_SOURCE_DIR}/tests/fortran/module_test.f90)
target_link_libraries(host PRIVATE Quarkline::fortran)
