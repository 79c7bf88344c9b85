# The command writes its own man page and completions, so a cross build goes without them.
if(NOT WHICHGPU_BUILD_COMMAND OR CMAKE_CROSSCOMPILING OR WIN32)
    return()
endif()

function(whichgpu_generate format folder name)
    set(file ${PROJECT_BINARY_DIR}/manual/${name})
    add_custom_command(OUTPUT ${file} COMMAND whichgpu_command generate ${format} > ${file} DEPENDS whichgpu_command)
    target_sources(whichgpu_manual PRIVATE ${file})
    install(FILES ${file} DESTINATION ${folder})
endfunction()

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/manual)
add_custom_target(whichgpu_manual ALL)
whichgpu_generate(man ${CMAKE_INSTALL_MANDIR}/man1 whichgpu.1)
whichgpu_generate(bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions whichgpu)
whichgpu_generate(fish ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d whichgpu.fish)
# Debian's zsh looks in another folder under /usr than under any other prefix.
set(WHICHGPU_ZSH_FOLDER ${CMAKE_INSTALL_DATADIR}/zsh/site-functions CACHE STRING "Where zsh's completion goes")
whichgpu_generate(zsh ${WHICHGPU_ZSH_FOLDER} _whichgpu)
