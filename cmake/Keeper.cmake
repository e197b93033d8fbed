# Builds the keeper's program, which the library embeds. It has no C library and must not be instrumented, so it takes
# none of the build's flags. Without it the keeper is a fork of the host, which is slower the larger the host is.
set(keeper_directory ${PROJECT_BINARY_DIR}/keeper)
set(keeper_sources ${PROJECT_SOURCE_DIR}/lib/os/linux/keeper.c ${PROJECT_SOURCE_DIR}/lib/os/linux/keeper.h
                   ${PROJECT_SOURCE_DIR}/lib/os/launch.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${keeper_sources})
list(GET keeper_sources 0 keeper_source)

separate_arguments(keeper_flags UNIX_COMMAND "${CMAKE_C_COMPILER_ARG1}")
if(CMAKE_C_COMPILER_TARGET AND CMAKE_C_COMPILE_OPTIONS_TARGET)
    list(APPEND keeper_flags ${CMAKE_C_COMPILE_OPTIONS_TARGET}${CMAKE_C_COMPILER_TARGET})
endif()
if(CMAKE_SYSROOT)
    list(APPEND keeper_flags --sysroot=${CMAKE_SYSROOT})
endif()

file(MAKE_DIRECTORY ${keeper_directory})
# Two steps, because -nostdlib makes some compilers drop the C library's headers too.
execute_process(
    COMMAND ${CMAKE_C_COMPILER} ${keeper_flags} -std=c11 -D_GNU_SOURCE -DGJC_KEEPER_PROGRAM -I${PROJECT_SOURCE_DIR}/lib
            -Os -ffreestanding -fno-stack-protector -fno-asynchronous-unwind-tables -fno-pie
            -c -o ${keeper_directory}/keeper.o ${keeper_source}
    RESULT_VARIABLE keeper_status OUTPUT_QUIET ERROR_VARIABLE keeper_errors)
if(keeper_status EQUAL 0)
    execute_process(
        COMMAND ${CMAKE_C_COMPILER} ${keeper_flags} -static -nostdlib -s -Wl,--build-id=none,-z,noexecstack
                -o ${keeper_directory}/keeper ${keeper_directory}/keeper.o
        RESULT_VARIABLE keeper_status OUTPUT_QUIET ERROR_VARIABLE keeper_errors)
endif()
if(keeper_status EQUAL 0)
    file(READ ${keeper_directory}/keeper keeper_bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," keeper_bytes "${keeper_bytes}")
    file(GENERATE OUTPUT ${keeper_directory}/bytes.inc CONTENT "${keeper_bytes}\n")
    target_compile_definitions(gjc_objects PRIVATE "GJC_KEEPER_BYTES=\"${keeper_directory}/bytes.inc\"")
else()
    message(WARNING "A contained spawn will fork its host, since the keeper's program does not build:\n${keeper_errors}")
endif()

# A forked keeper gives up the host's memory, and a sanitizer's state with it, so it must not call the sanitizer.
set_source_files_properties(${keeper_source} PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
