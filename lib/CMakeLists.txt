list(TRANSFORM GJC_OS_FOLDERS REPLACE ".+" "os/\\0/*.c" OUTPUT_VARIABLE os_sources)
file(GLOB sources CONFIGURE_DEPENDS */*.c ${os_sources})

# Compiled once, so the tests, which link the static library, run the code that ships in the shared one.
add_library(gjc_objects OBJECT ${sources})
gjc_configure(gjc_objects STRICT)
set_target_properties(gjc_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(gjc_objects PRIVATE . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gjc_objects PRIVATE PkgConfig::GJC_DEPENDENCIES ${GJC_SYSTEM_LIBRARIES})

set(static_objects $<TARGET_OBJECTS:gjc_objects>)
set(static_dependencies PkgConfig::GJC_DEPENDENCIES)
if(GJC_SELF_CONTAINED)
    include(${PROJECT_SOURCE_DIR}/cmake/SelfContained.cmake)
endif()

add_library(gjc SHARED $<TARGET_OBJECTS:gjc_objects>)
add_library(gjc_static STATIC ${static_objects})
if(GJC_DEPENDENCIES_jansson_VERSION VERSION_LESS 2.14)
    include(${PROJECT_SOURCE_DIR}/cmake/OldJansson.cmake)
endif()
target_link_libraries(gjc PRIVATE PkgConfig::GJC_DEPENDENCIES)
target_link_libraries(gjc_static PRIVATE ${static_dependencies})
foreach(target gjc gjc_static)
    add_library(gjc::${target} ALIAS ${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME gjc LINKER_LANGUAGE C)
    target_link_libraries(${target} PRIVATE ${GJC_SYSTEM_LIBRARIES})
    target_include_directories(${target} INTERFACE
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bindings/cpp/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()

# SOVERSION changes only when the ABI breaks.
set_target_properties(gjc PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
gjc_finish_libraries()
