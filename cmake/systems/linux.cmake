set(GJC_OS_FOLDERS common posix linux)
set(GJC_SYSTEM_DEFINITIONS _GNU_SOURCE _FILE_OFFSET_BITS=64 _TIME_BITS=64)
set(GJC_SYSTEM_LIBRARIES Threads::Threads m)

function(gjc_finish_libraries)
    include(${PROJECT_SOURCE_DIR}/cmake/Keeper.cmake)
    target_compile_options(gjc_objects PRIVATE -fno-semantic-interposition)
    set(version_script ${PROJECT_SOURCE_DIR}/lib/libgjc.map)
    set_target_properties(gjc PROPERTIES LINK_DEPENDS ${version_script})
    # nodelete: an image probe's thread may still be stuck on a hung mount when a host calls dlclose().
    target_link_options(gjc PRIVATE "LINKER:--version-script,${version_script}" LINKER:-Bsymbolic LINKER:-z,nodelete)
endfunction()
