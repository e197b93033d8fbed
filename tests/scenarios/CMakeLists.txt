# The black-box scenarios. Each file areas/<name>.c defines <name>_area, and is found by itself.
file(GLOB area_sources CONFIGURE_DEPENDS areas/*.c)
set(area_list "")
foreach(source ${area_sources})
    get_filename_component(area ${source} NAME_WE)
    string(APPEND area_list "AREA(${area})\n")
endforeach()
file(CONFIGURE OUTPUT areas.inc CONTENT "${area_list}")

find_package(Threads REQUIRED)
add_executable(scenarios main.c channel.c driver.c expected.c party.c side.c system/${GJC_SYSTEM}.c ${area_sources})
gjc_configure(scenarios)
target_include_directories(scenarios PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scenarios PRIVATE gjc Threads::Threads)

if(TARGET gjc_programs)
    add_dependencies(scenarios gjc_programs)
    add_test(NAME scenarios.local COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/local $<TARGET_FILE:scenarios>)
endif()
