# jansson 2.13 has no symbol versions, so in a program that also loads json-c, our calls of json_object_get() would go
# to json-c's function of that name. The shared library takes jansson's archive instead, and its version script hides it.
find_library(GJC_JANSSON_ARCHIVE libjansson.a HINTS ${GJC_DEPENDENCIES_LIBRARY_DIRS} REQUIRED)
target_link_libraries(gjc PRIVATE ${GJC_JANSSON_ARCHIVE})
target_link_options(gjc PRIVATE LINKER:--as-needed)

# Debian and Ubuntu compile that archive for programs, so it can refer only to variables of the file that it is linked
# into. Its one outside variable is `stdin`, for json_loadf(). libgjc uses neither.
file(CONFIGURE OUTPUT unused_stdin.c CONTENT "__attribute__((visibility(\"hidden\"))) void *stdin = 0;\n")
target_sources(gjc PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/unused_stdin.c)
