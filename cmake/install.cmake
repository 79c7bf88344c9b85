# Nothing installed names its prefix, so the prefix can be chosen late and moved afterwards.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/whichgpu)

install(TARGETS whichgpu whichgpu_static EXPORT whichgpu)
install(TARGETS whichgpu_helper)
if(WHICHGPU_BUILD_COMMAND)
    install(TARGETS whichgpu_command)
endif()
install(DIRECTORY include/ TYPE INCLUDE)

install(EXPORT whichgpu NAMESPACE whichgpu:: FILE whichgpu-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(whichgpu-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/whichgpu-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers_from_libraries ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(TRANSFORM whichgpu_static_needs PREPEND -l OUTPUT_VARIABLE static_link_flags)
list(JOIN static_link_flags " " static_link_flags)
configure_file(cmake/whichgpu.pc.in whichgpu.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/whichgpu.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
