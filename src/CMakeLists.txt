# The core is every folder here but those of the C API and of the two programs.
file(GLOB core_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM core_folders CMakeLists.txt api cli helper)

add_library(whichgpu_objects OBJECT)
whichgpu_add_folders(whichgpu_objects ${core_folders})

# Through an archive, each program takes only the parts that it calls.
add_library(whichgpu_core STATIC $<TARGET_OBJECTS:whichgpu_objects>)
target_link_libraries(whichgpu_core PUBLIC whichgpu_dependencies)
