set(GJC_OS_FOLDERS common no_namespaces windows)
# A name has up to 255 units of UTF-16, and each can take three bytes.
set(GJC_SYSTEM_DEFINITIONS _WIN32_WINNT=0x0A00 __USE_MINGW_ANSI_STDIO=1
    GJC_OS_CWD=-100 GJC_OS_NAME_MAX=765 GJC_OS_PATH_MAX=4096 GJC_OS_SEPARATOR=92)
set(GJC_SYSTEM_LIBRARIES ntdll advapi32 bcrypt userenv synchronization)

# The keeper's program has no C library and must not be instrumented, so it takes none of the build's flags.
function(gjc_embed_keeper)
    set(directory ${PROJECT_BINARY_DIR}/keeper)
    set(source ${PROJECT_SOURCE_DIR}/lib/os/windows/keeper/main.c)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
                 ${source} ${PROJECT_SOURCE_DIR}/lib/os/windows/keeper.h)
    separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_COMPILER_ARG1}")
    file(MAKE_DIRECTORY ${directory})
    execute_process(
        COMMAND ${CMAKE_C_COMPILER} ${flags} -std=c11 -I${PROJECT_SOURCE_DIR}/lib -Os -fno-stack-protector -nostdlib
                -s -mwindows -Wl,--entry=keep,--no-insert-timestamp -o ${directory}/keeper.exe ${source} -lkernel32
        COMMAND_ERROR_IS_FATAL ANY)
    file(READ ${directory}/keeper.exe bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    file(CONFIGURE OUTPUT ${directory}/bytes.inc CONTENT "${bytes}\n")
    set_source_files_properties(${PROJECT_SOURCE_DIR}/lib/os/windows/keeper_file.c PROPERTIES
                                COMPILE_DEFINITIONS "GJC_KEEPER_BYTES=\"${directory}/bytes.inc\"")
endfunction()

# The DLL exports what the version script lists, so the objects need no marks and also serve the static library.
function(gjc_list_exports)
    set(version_script ${PROJECT_SOURCE_DIR}/lib/libgjc.map)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_script})
    file(READ ${version_script} text)
    string(REGEX MATCHALL "gjc_[a-z0-9_]+" names "${text}")
    list(JOIN names "\n" names)
    file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/gjc.def CONTENT "LIBRARY gjc.dll\nEXPORTS\n${names}\n")
    target_sources(gjc PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/gjc.def)
endfunction()

function(gjc_finish_libraries)
    gjc_embed_keeper()
    gjc_list_exports()
    # GCC checks formats against Microsoft's printf, and we use MinGW's. MinGW's isfinite() seems to narrow
    # its argument. The other systems' builds make both checks.
    target_compile_options(gjc_objects PRIVATE -Wformat=0 -Wno-float-conversion)
    foreach(header libc traits)
        target_compile_options(gjc_objects PRIVATE -include${PROJECT_SOURCE_DIR}/lib/os/windows/${header}.h)
    endforeach()
    set_target_properties(gjc PROPERTIES PREFIX "")
    target_link_options(gjc PRIVATE -static-libgcc)

    # Microsoft's linker reads the same import library, but looks for it under this name.
    set(import_library $<TARGET_LINKER_FILE_DIR:gjc>/gjc.lib)
    add_custom_command(TARGET gjc POST_BUILD
                       COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_LINKER_FILE:gjc> ${import_library} VERBATIM)
    if(GJC_INSTALL)
        install(FILES ${import_library} TYPE LIB COMPONENT development)
    endif()
endfunction()
