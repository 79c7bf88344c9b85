# What the wheel holds besides python/whichgpu. pyproject.toml installs this component alone.
set(wheel_only COMPONENT python EXCLUDE_FROM_ALL)

if(SKBUILD)
    # A wheel cannot hold links, so the file itself gets the name that the package loads.
    set_property(TARGET whichgpu PROPERTY VERSION)
endif()
install(TARGETS whichgpu whichgpu_helper
        RUNTIME DESTINATION whichgpu ${wheel_only}
        LIBRARY DESTINATION whichgpu ${wheel_only} NAMELINK_SKIP
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})

# The command is the program itself, with no Python to start first, and so needs a helper beside it too.
if(SKBUILD)
    install(TARGETS whichgpu_command whichgpu_helper RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} ${wheel_only})
endif()
