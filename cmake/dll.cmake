# whichgpu.dll is for programs of any compiler, so it exports the C API alone and needs no MinGW runtime.
target_compile_definitions(whichgpu_api PRIVATE WHICHGPU_BUILDING_DLL)
set_target_properties(whichgpu PROPERTIES PREFIX "")

if(MINGW)
    set(exports ${CMAKE_CURRENT_BINARY_DIR}/whichgpu.def)
    target_link_options(whichgpu PRIVATE -static LINKER:--gc-sections LINKER:--output-def,${exports})

    # Microsoft's linker mishandles the import libraries of GNU's tools. LLVM's writes Microsoft's format.
    find_program(WHICHGPU_LLVM_DLLTOOL llvm-dlltool)
    if(WHICHGPU_LLVM_DLLTOOL)
        set(import_library ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY}/whichgpu.lib)
        add_custom_command(TARGET whichgpu POST_BUILD BYPRODUCTS ${import_library} VERBATIM
            COMMAND ${WHICHGPU_LLVM_DLLTOOL} -m i386:x86-64 -D whichgpu.dll -d ${exports} -l ${import_library})
        install(FILES ${import_library} TYPE LIB)
    endif()
endif()
