# The tests of the Windows back end, and the scenarios on it. tests/wine runs them on Linux.
file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/tools\\.c$")
add_executable(test_windows ${sources})
gjc_configure(test_windows)
target_compile_options(test_windows PRIVATE -O0)
target_include_directories(test_windows PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(test_windows PRIVATE gjc_static)
target_link_options(test_windows PRIVATE -municode)

set(scratch ${CMAKE_CURRENT_BINARY_DIR}/scratch)
add_test(NAME windows.clear COMMAND ${CMAKE_COMMAND} -E rm -rf ${scratch})
add_test(NAME windows.prepare COMMAND ${CMAKE_COMMAND} -E make_directory ${scratch}/scenarios)
set_tests_properties(windows.clear windows.prepare PROPERTIES FIXTURES_SETUP scratch)
set_tests_properties(windows.prepare PROPERTIES DEPENDS windows.clear)

# add_windows_test(<name> <command>...)
function(add_windows_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED scratch TIMEOUT 900)
endfunction()

foreach(group text files locks processes watching)
    add_windows_test(windows.${group} test_windows ${scratch} ${group})
endforeach()
foreach(sweep lock recovery kernel conversion put transaction)
    add_windows_test(windows.sweep_${sweep} test_windows ${scratch} sweeps ${sweep})
endforeach()
add_test(NAME windows.exports
         COMMAND ${CMAKE_COMMAND} -DOBJDUMP=${CMAKE_OBJDUMP} -DLIBRARY=$<TARGET_FILE:gjc>
                 -DHEADERS=${PROJECT_SOURCE_DIR}/include/gjc -P ${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake)

target_link_libraries(scenarios PRIVATE ntdll)
if(TARGET gjc_programs)
    foreach(tool sleep timeout setsid)
        add_executable(scenario_${tool} tools.c)
        gjc_configure(scenario_${tool})
        set_target_properties(scenario_${tool} PROPERTIES OUTPUT_NAME ${tool}
                              RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scenario-tools)
        add_dependencies(scenarios scenario_${tool})
    endforeach()
    set(side "\"$<TARGET_FILE:scenarios>\" side \"${scratch}/scenarios\"")
    # Both sides are one system here, so one placement of each pair is enough.
    add_windows_test(windows.scenarios scenarios run --a ${side} --b ${side}
                     --expect ${PROJECT_SOURCE_DIR}/tests/scenarios/expected
                     --expect ${CMAKE_CURRENT_SOURCE_DIR}/expected */a */ab)
    set_tests_properties(windows.scenarios PROPERTIES COST 100) # it is the longest, so it starts first
endif()
