# A stand-in is an archive that knows nothing of the library, and is linked with an adapter as an application is.
# The test of the installation links the same archives again.
add_library(stand_in OBJECT stand_in.cpp dirac.cpp)
target_link_libraries(stand_in PRIVATE quarkline_flags quarkline_mpi)
foreach(adapter IN LISTS quarkline_adapters)
  file(GLOB sources CONFIGURE_DEPENDS ${adapter}_*.cpp)
  add_library(${adapter}_objects STATIC ${sources} $<TARGET_OBJECTS:stand_in>)
  target_link_libraries(${adapter}_objects PRIVATE quarkline_flags quarkline_mpi)
  add_executable(${adapter}_stand_in $<TARGET_OBJECTS:${adapter}_objects>)
  target_link_libraries(${adapter}_stand_in PRIVATE stand_in Quarkline::${adapter})
endforeach()
target_include_directories(milc_objects PRIVATE ${PROJECT_SOURCE_DIR}/hosts/milc/include)
quarkline_test(adapters Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_adapters.py)
