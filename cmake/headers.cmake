# How a library of headers is found. dependencies.cmake has the table of them.
include(FetchContent)
if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
endif()

# Not third_party: in a build inside the source folder, that would pass for the source distribution's copy.
set(whichgpu_copied_headers ${PROJECT_BINARY_DIR}/copied-headers)

# The functions here read the columns of the row, `row_*`, from whichgpu_use_headers, and give it `headers` and `licence`.

# Copies the library's own headers out of `headers`, which may hold others, into the folder `to`.
function(whichgpu_copy_headers to)
    string(REGEX MATCH "^[^/]+" top ${row_HEADER})
    cmake_path(GET row_HEADER EXTENSION extension)
    file(REMOVE_RECURSE ${to})
    foreach(part IN ITEMS ${top} ${row_ALSO})
        file(COPY ${headers}/${part} DESTINATION ${to} NO_SOURCE_PERMISSIONS FILES_MATCHING PATTERN *${extension})
    endforeach()
endfunction()

function(whichgpu_find_installed name)
    # A project that includes this one may have made the target itself, and find_package would clash with it.
    set(needs_package "${row_TARGETS}")
    foreach(target IN LISTS row_TARGETS)
        if(TARGET ${target})
            set(needs_package OFF)
        endif()
    endforeach()
    if(needs_package)
        find_package(${name} CONFIG QUIET)
    endif()
    if(row_OLDEST AND ${name}_VERSION AND ${name}_VERSION VERSION_LESS row_OLDEST)
        message(STATUS "${name} ${${name}_VERSION} is installed, but ${row_OLDEST} is needed")
        return()
    endif()
    set(found NOTFOUND)
    foreach(target IN LISTS row_TARGETS)
        if(TARGET ${target})
            get_target_property(folders ${target} INTERFACE_INCLUDE_DIRECTORIES)
            string(REGEX REPLACE "\\$<BUILD_INTERFACE:([^>]*)>" "\\1" folders "${folders}")
            find_path(found ${row_HEADER} PATHS ${folders} NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
        endif()
    endforeach()
    # Not every system has a package for CMake, and a cross build does not see the host's.
    find_path(found ${row_HEADER} PATHS /usr/include PATH_SUFFIXES ${name} NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(NOT found)
        return()
    endif()

    string(REGEX REPLACE "/$" "" found ${found})
    string(REGEX REPLACE "/include(/[^/]+)?$" "" prefix ${found})
    set(headers ${found} PARENT_SCOPE)
    set(licence ${prefix}/share/doc/${row_DEBIAN}/copyright ${prefix}/share/licenses/${name}*/LICENSE* PARENT_SCOPE)
endfunction()

# Downloads the pinned release to `archive`, or sets `problem`. FetchContent would stop at the first that fails.
function(whichgpu_download archive)
    set(hash "")
    if(EXISTS ${archive})
        file(SHA256 ${archive} hash)
    endif()
    if(hash STREQUAL row_SHA256)
        return()
    endif()
    get_property(timed_out GLOBAL PROPERTY whichgpu_download_timed_out)
    if(FETCHCONTENT_FULLY_DISCONNECTED)
        set(problem "FETCHCONTENT_FULLY_DISCONNECTED is on" PARENT_SCOPE)
        return()
    elseif(timed_out)
        set(problem "not tried, since an earlier download timed out" PARENT_SCOPE)
        return()
    endif()

    message(STATUS "Downloading ${row_URL}")
    file(DOWNLOAD ${row_URL} ${archive} STATUS status TIMEOUT 180)
    list(POP_FRONT status code reason)
    if(NOT code EQUAL 0)
        set(problem ${reason} PARENT_SCOPE)
        # Behind a firewall that drops packets, each download would wait as long.
        if(code EQUAL 28)
            set_property(GLOBAL PROPERTY whichgpu_download_timed_out ON)
        endif()
        return()
    endif()
    file(SHA256 ${archive} hash)
    if(NOT hash STREQUAL row_SHA256)
        set(problem "its SHA-256 is ${hash}, not ${row_SHA256}" PARENT_SCOPE)
    endif()
endfunction()

# `local_copy` is a folder with the release unpacked, or empty. This sets `problem` where it gives no headers.
function(whichgpu_fetch name local_copy)
    cmake_path(GET row_URL FILENAME file)
    set(archive ${PROJECT_BINARY_DIR}/downloads/${name}/${file})
    if(NOT local_copy)
        whichgpu_download(${archive})
    elseif(NOT IS_DIRECTORY ${local_copy})
        set(problem "${local_copy} is no folder")
    endif()
    if(problem)
        set(problem ${problem} PARENT_SCOPE)
        return()
    endif()

    # The name is ours, so that a project which includes this one can fetch another release. SOURCE_SUBDIR names no
    # folder, which keeps the library's own build, options and installation out of ours.
    string(TOLOWER whichgpu_${name} content)
    FetchContent_Declare(${content} URL ${archive} URL_HASH SHA256=${row_SHA256} SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${content})
    set(source ${${content}_SOURCE_DIR})

    set(headers ${source}/${row_FOLDER})
    cmake_path(GET row_HEADER FILENAME bare_name)
    if(NOT EXISTS ${headers}/${row_HEADER} AND EXISTS ${headers}/${bare_name})
        # These headers get their folder's name only when they are installed.
        cmake_path(GET row_HEADER PARENT_PATH top)
        set(installed ${whichgpu_copied_headers}/${name})
        file(REMOVE_RECURSE ${installed})
        file(COPY ${headers}/ DESTINATION ${installed}/${top} NO_SOURCE_PERMISSIONS)
        set(headers ${installed})
    endif()
    if(NOT EXISTS ${headers}/${row_HEADER})
        set(problem "${source} does not hold that header" PARENT_SCOPE)
        return()
    endif()
    set(headers ${headers} PARENT_SCOPE)
    set(licence ${source}/${row_LICENCE} PARENT_SCOPE)
endfunction()

# Puts a library on the include path of whichgpu_dependencies, and its licence among the notices. It takes the first of:
# a local copy that FETCHCONTENT_SOURCE_DIR_WHICHGPU_<NAME> names, the copy in a source distribution, an installed one,
# and the pinned release.
#
#   name           for find_package, which gives one of TARGETS, in release OLDEST or later
#   HEADER, ALSO   one header as it is included, and what the library has beside that header's folder
#   DEBIAN         its package on Debian and Ubuntu
#   URL, SHA256    the pinned release, which has its headers in FOLDER and its licence in the file LICENCE
function(whichgpu_use_headers name)
    cmake_parse_arguments(PARSE_ARGV 1 row "" "OLDEST;HEADER;DEBIAN;URL;SHA256;FOLDER;LICENCE" "TARGETS;ALSO")
    set(headers "")
    set(licence "")
    set(problem "")
    string(TOUPPER FETCHCONTENT_SOURCE_DIR_WHICHGPU_${name} local_variable)
    set(carried ${PROJECT_SOURCE_DIR}/third_party/${name})
    if(${local_variable})
        whichgpu_fetch(${name} ${${local_variable}})
    elseif(EXISTS ${carried})
        set(headers ${carried}/include)
        set(licence ${carried}/LICENSE)
    else()
        if(NOT FETCHCONTENT_TRY_FIND_PACKAGE_MODE STREQUAL "NEVER")
            whichgpu_find_installed(${name})
        endif()
        if(NOT headers)
            whichgpu_fetch(${name} "")
        endif()
    endif()
    if(problem)
        set_property(GLOBAL APPEND PROPERTY whichgpu_missing_packages ${row_DEBIAN})
        set_property(GLOBAL APPEND_STRING PROPERTY whichgpu_missing_headers
            "  <${row_HEADER}>, of ${name}\n      ${row_URL}: ${problem}\n")
        return()
    endif()

    # A cross compiler, or one with a C library of its own, must not see the host's C library beside them.
    if(EXISTS ${headers}/stdlib.h AND NOT headers IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES)
        whichgpu_copy_headers(${whichgpu_copied_headers}/${name})
        set(headers ${whichgpu_copied_headers}/${name})
    endif()
    target_include_directories(whichgpu_dependencies SYSTEM INTERFACE ${headers})
    whichgpu_add_notice(${name} ${licence})

    # pyproject.toml puts this folder into the source distribution.
    if(SKBUILD_STATE STREQUAL "sdist")
        set(folder ${PROJECT_SOURCE_DIR}/build/sdist/${name})
        whichgpu_copy_headers(${folder}/include)
        file(COPY_FILE ${whichgpu_notices}/${name}.txt ${folder}/LICENSE)
    endif()
endfunction()

# Stops with one message that names every library that whichgpu_use_headers could not get.
function(whichgpu_require_headers)
    get_property(missing GLOBAL PROPERTY whichgpu_missing_headers)
    get_property(packages GLOBAL PROPERTY whichgpu_missing_packages)
    if(missing)
        list(JOIN packages " " packages)
        message(FATAL_ERROR "whichgpu needs these headers, which are not installed and could not be fetched:\n"
            "${missing}"
            "On Debian or Ubuntu, install them:\n"
            "  sudo apt install ${packages}\n"
            "Elsewhere, build from whichgpu's source distribution, which carries them. Or unpack each archive, "
            "and set FETCHCONTENT_SOURCE_DIR_WHICHGPU_<NAME> to its folder.")
    endif()
endfunction()
