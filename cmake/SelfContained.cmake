# GJC_SELF_CONTAINED: the dependencies are static libraries, and become part of both of ours. The version script hides
# them in the shared library. For the static one, everything is linked into one object whose other names are local.

set(dependency_archives ${GJC_DEPENDENCIES_LINK_LIBRARIES})
list(FILTER dependency_archives INCLUDE REGEX "\\${CMAKE_STATIC_LIBRARY_SUFFIX}$")
list(LENGTH dependency_archives archive_count)
list(LENGTH GJC_REQUIRED_MODULES module_count)
if(archive_count LESS module_count)
    message(FATAL_ERROR "GJC_SELF_CONTAINED needs pkg-config to find only static libraries, but it found "
                        "${GJC_DEPENDENCIES_LINK_LIBRARIES}")
endif()

set(static_objects ${CMAKE_CURRENT_BINARY_DIR}/gjc${CMAKE_C_OUTPUT_EXTENSION})
add_custom_command(OUTPUT ${static_objects}
    COMMAND ${CMAKE_C_COMPILER} -r -nostdlib -o ${static_objects} $<TARGET_OBJECTS:gjc_objects> ${dependency_archives}
    # A common symbol has no place yet, so it cannot be local. It gets a name of ours instead.
    COMMAND ${CMAKE_NM} -P ${static_objects} | awk [[$2 == "C" { print $1, "gjc_private_" $1 }]] > common_names
    COMMAND ${CMAKE_OBJCOPY} --redefine-syms=common_names ${static_objects}
    COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=gjc_* ${static_objects}
    DEPENDS gjc_objects $<TARGET_OBJECTS:gjc_objects> ${dependency_archives} COMMAND_EXPAND_LISTS VERBATIM)
set(static_dependencies "")
