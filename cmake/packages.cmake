# CPack's settings, for scripts/build-deb, scripts/build-portable and scripts/build-windows.
set(CPACK_PACKAGE_VENDOR "The whichgpu project")
set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
set(CPACK_PACKAGE_DESCRIPTION "A command, and libraries for C, C++ and Fortran, that need no GPU software to start.")
string(TOLOWER whichgpu-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack would write every soname into shlibs, and the guard's is that of NVIDIA's driver.
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/debian/shlibs)
file(CONFIGURE OUTPUT ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA} CONTENT "libwhichgpu 0 whichgpu (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS pci.ids)
include(CPack)

# The folder is made only at boot, so that it never takes over from one that holds reservations.
if(CMAKE_INSTALL_PREFIX STREQUAL "/usr")
    install(FILES cmake/whichgpu.tmpfiles DESTINATION lib/tmpfiles.d RENAME whichgpu.conf)
endif()
