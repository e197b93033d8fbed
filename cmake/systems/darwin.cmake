set(GJC_OS_FOLDERS common no_namespaces posix darwin)
# The last three give struct stat the names that POSIX has for its times.
set(GJC_SYSTEM_DEFINITIONS _DARWIN_C_SOURCE GJC_OS_CWD=-2 GJC_OS_NAME_MAX=255 GJC_OS_PATH_MAX=1024
    GJC_OS_WATCH_FOLLOWS_ENTRIES=0 st_atim=st_atimespec st_mtim=st_mtimespec st_ctim=st_ctimespec)
set(GJC_SYSTEM_LIBRARIES Threads::Threads)

if(CMAKE_OSX_DEPLOYMENT_TARGET AND CMAKE_OSX_DEPLOYMENT_TARGET VERSION_LESS 14)
    message(FATAL_ERROR "libgjc needs macOS 14 or later, and not ${CMAKE_OSX_DEPLOYMENT_TARGET}")
endif()

function(gjc_finish_libraries)
    # The list of exports is that of the version script.
    set(version_script ${PROJECT_SOURCE_DIR}/lib/libgjc.map)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_script})
    file(STRINGS ${version_script} exports REGEX "^ +gjc_[a-z0-9_]+;$")
    string(REGEX REPLACE " +([a-z0-9_]+)[\\;]*" "_\\1\n" exports "${exports}")
    set(list ${CMAKE_CURRENT_BINARY_DIR}/exports.txt)
    file(CONFIGURE OUTPUT ${list} CONTENT "${exports}")
    set_target_properties(gjc PROPERTIES LINK_DEPENDS ${list} MACOSX_RPATH ON)
    if(NOT GJC_DARWIN_LINKER)
        target_link_options(gjc PRIVATE "LINKER:-exported_symbols_list,${list}")
        return()
    endif()
    # A cross-compiler whose own linker takes no such list names another that does.
    set(CMAKE_C_CREATE_SHARED_LIBRARY "\"${GJC_DARWIN_LINKER}\" -dylib -dead_strip -exported_symbols_list \"${list}\" \
-o <TARGET> -install_name @rpath/<TARGET_SONAME> -compatibility_version 1 -current_version ${PROJECT_VERSION} \
<OBJECTS> <LINK_LIBRARIES>" PARENT_SCOPE)
endfunction()
