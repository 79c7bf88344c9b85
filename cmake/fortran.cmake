# The Fortran module is built where there is a compiler for it. Its source is installed in any case.
option(WHICHGPU_BUILD_FORTRAN "Build the Fortran module, if there is a Fortran compiler" ON)
if(NOT WHICHGPU_BUILD_FORTRAN)
    return()
endif()

if(PROJECT_IS_TOP_LEVEL)
    # A search would find the host's compiler, so a cross build has to name its own.
    if(NOT CMAKE_CROSSCOMPILING)
        include(CheckLanguage)
        check_language(Fortran)
    endif()
    if(CMAKE_Fortran_COMPILER)
        enable_language(Fortran)
    endif()
endif()

if(CMAKE_Fortran_COMPILER_LOADED)
    include(${CMAKE_CURRENT_LIST_DIR}/whichgpu-fortran-module.cmake)
    whichgpu_add_fortran_module(${PROJECT_SOURCE_DIR}/include)
endif()
