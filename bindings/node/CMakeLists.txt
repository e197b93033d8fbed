# The Node-API addon.
file(GLOB sources CONFIGURE_DEPENDS addon/*.c)
add_library(gjc_node MODULE EXCLUDE_FROM_ALL ${sources})
gjc_configure(gjc_node STRICT)
set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/addon/exports.map)
set_target_properties(gjc_node PROPERTIES PREFIX "" OUTPUT_NAME gjc SUFFIX .node C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} LINK_DEPENDS ${version_script})
target_include_directories(gjc_node SYSTEM PRIVATE tools/node_modules/node-api-headers/include)
target_link_libraries(gjc_node PRIVATE gjc_static Threads::Threads)
# nodelete: Node unloads a Worker's addons, and the library's own threads may outlive the Worker.
target_link_options(gjc_node PRIVATE "LINKER:--version-script,${version_script}" LINKER:-z,nodelete)
