# GJC_SELF_CONTAINED: the dependencies are static libraries, and become part of both of ours. The shared library
# exports only our names. For the static one, everything is linked into one object whose other names are local. Only ELF
# allows that, so elsewhere those names get a prefix of ours.

set(dependency_archives ${GJC_DEPENDENCIES_LINK_LIBRARIES})
list(FILTER dependency_archives INCLUDE REGEX "\\${CMAKE_STATIC_LIBRARY_SUFFIX}$")
list(LENGTH dependency_archives archive_count)
list(LENGTH GJC_REQUIRED_MODULES module_count)
if(archive_count LESS module_count)
    message(FATAL_ERROR "GJC_SELF_CONTAINED needs pkg-config to find only static libraries, but it found "
                        "${GJC_DEPENDENCIES_LINK_LIBRARIES}")
endif()

set(static_dependencies "")
if(WIN32 OR APPLE)
    cmake_language(DEFER CALL add_custom_command TARGET gjc_static POST_BUILD
        COMMAND bash ${PROJECT_SOURCE_DIR}/cmake/merge_archives ${CMAKE_AR} ${CMAKE_NM} ${CMAKE_OBJCOPY} ${CMAKE_RANLIB}
                $<IF:$<PLATFORM_ID:Darwin>,_,none> $<TARGET_FILE:gjc_static> ${dependency_archives} VERBATIM)
    return()
endif()

set(static_objects ${CMAKE_CURRENT_BINARY_DIR}/gjc${CMAKE_C_OUTPUT_EXTENSION})
add_custom_command(OUTPUT ${static_objects}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${static_objects} $<TARGET_OBJECTS:gjc_objects> ${dependency_archives}
    # A common symbol has no place yet, so it cannot be local. It gets a name of ours instead.
    COMMAND ${CMAKE_NM} -P ${static_objects} | awk [[$2 == "C" { print $1, "gjc_private_" $1 }]] > common_names
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=common_names ${static_objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gjc_* ${static_objects}
    DEPENDS gjc_objects $<TARGET_OBJECTS:gjc_objects> ${dependency_archives} COMMAND_EXPAND_LISTS VERBATIM)
