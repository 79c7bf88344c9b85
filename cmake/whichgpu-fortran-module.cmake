# Makes whichgpu::fortran from the source under `headers`, for whichgpu's own build and for a user's.
# It is an archive, so that the shared library needs no Fortran runtime.
function(whichgpu_add_fortran_module headers)
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/whichgpu-fortran)
    add_library(whichgpu_fortran STATIC ${headers}/whichgpu/whichgpu.f90)
    set_target_properties(whichgpu_fortran PROPERTIES
        EXPORT_NAME fortran
        Fortran_FORMAT FREE
        Fortran_MODULE_DIRECTORY ${modules}
        POSITION_INDEPENDENT_CODE ON)
    target_include_directories(whichgpu_fortran INTERFACE $<BUILD_INTERFACE:${modules}>)
    target_link_libraries(whichgpu_fortran PUBLIC whichgpu::whichgpu)
    add_library(whichgpu::fortran ALIAS whichgpu_fortran)
endfunction()
