# What is installed, and the Debian package of it. An installed tree can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(programs)
if(QUARKLINE_COMMAND)
  set(programs quarkline_command)
  install(TARGETS quarkline_command)
  install(PROGRAMS scripts/plot_history.py TYPE BIN RENAME quarkline-plot)
endif()
# On a cluster, MPI and the compiler's run-time lie outside the loader's paths.
set_target_properties(quarkline ${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS quarkline quarkline_static EXPORT QuarklineTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/quarkline.h include/quarkline.f90 include/quarkline.inc TYPE INCLUDE)
if(QUARKLINE_MPI)
  install(FILES include/quarkline_mpi.h TYPE INCLUDE)
endif()
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/quarkline)
install(FILES README.md LICENSE DESTINATION ${documents})
# The manual links to the headers.
install(DIRECTORY docs examples include DESTINATION ${documents})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Quarkline)
install(EXPORT QuarklineTargets NAMESPACE Quarkline:: DESTINATION ${package})
configure_package_config_file(cmake/QuarklineConfig.cmake.in package/QuarklineConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(package/QuarklineConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/QuarklineConfig.cmake ${PROJECT_BINARY_DIR}/package/QuarklineConfigVersion.cmake
  cmake/QuarklineFortran.cmake DESTINATION ${package})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM static_libraries REPLACE "^([^/-].*)" "-l\\1" OUTPUT_VARIABLE static_flags)
list(JOIN static_flags " " static_flags)
configure_file(cmake/quarkline.pc.in package/quarkline.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/quarkline.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME quarkline)
  set(CPACK_PACKAGE_CONTACT "The Quarkline developers")
  set(CPACK_PACKAGE_DESCRIPTION "Libraries for C and Fortran, and the command quarkline.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The last is needed by quarkline-plot, and the others by the static library.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, libfmt-dev, libhwloc-dev, libnuma-dev, zlib1g-dev, python3-matplotlib")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
