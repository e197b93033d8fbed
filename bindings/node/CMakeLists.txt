# The Node-API addon.
list(TRANSFORM GJC_OS_FOLDERS REPLACE ".+" "addon/\\0/*.c" OUTPUT_VARIABLE system_sources)
file(GLOB sources CONFIGURE_DEPENDS addon/*.c ${system_sources})
add_library(gjc_node MODULE EXCLUDE_FROM_ALL ${sources})
gjc_configure(gjc_node STRICT)
set_target_properties(gjc_node PROPERTIES PREFIX "" OUTPUT_NAME gjc SUFFIX .node C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(gjc_node SYSTEM PRIVATE tools/node_modules/node-api-headers/include)
target_link_libraries(gjc_node PRIVATE gjc_static)

# Node unloads a Worker's addons, and the library's own threads may outlive the Worker. So the addon stays loaded: by
# nodelete on Linux, and by its own code elsewhere.
if(WIN32)
    target_include_directories(gjc_node PRIVATE addon/windows)
    target_compile_definitions(gjc_node PRIVATE BUILDING_NODE_EXTENSION)
    target_link_options(gjc_node PRIVATE -static-libgcc)
    return()
endif()
target_include_directories(gjc_node PRIVATE addon/posix)
target_link_libraries(gjc_node PRIVATE Threads::Threads)
if(APPLE)
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/addon/darwin/exports.txt)
    target_link_options(gjc_node PRIVATE "LINKER:-exported_symbols_list,${exports}" LINKER:-undefined,dynamic_lookup)
    if(GJC_DARWIN_LINKER)
        set(CMAKE_C_CREATE_SHARED_MODULE "\"${GJC_DARWIN_LINKER}\" -bundle -dead_strip -undefined dynamic_lookup \
-exported_symbols_list \"${exports}\" -o <TARGET> <OBJECTS> <LINK_LIBRARIES>")
    endif()
else()
    set(exports ${CMAKE_CURRENT_SOURCE_DIR}/addon/linux/exports.map)
    target_link_options(gjc_node PRIVATE "LINKER:--version-script,${exports}" LINKER:-z,nodelete)
endif()
set_target_properties(gjc_node PROPERTIES LINK_DEPENDS ${exports})
