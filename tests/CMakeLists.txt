# Python cannot load a library that was built with a sanitizer, or for another C library, which is never installed.
find_package(Python3 3.9 QUIET)
if(Python3_FOUND AND GJC_INSTALL AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_C_FLAGS MATCHES "sanitize")
    file(GLOB python_tests CONFIGURE_DEPENDS bindings/python/test_*.py)
    foreach(source ${python_tests})
        string(REGEX REPLACE ".*/test_(.*)\\.py$" "\\1" name ${source})
        add_test(NAME python.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
                 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/bindings/python)
        set_tests_properties(python.${name} PROPERTIES
            ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/bindings/python;GJC_LIBRARY=$<TARGET_FILE:gjc>")
    endforeach()
    if(TARGET gjc_programs)
        add_test(NAME python.programs COMMAND Python3::Interpreter -B -m unittest test_programs
                 WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/package)
        set_tests_properties(python.programs PROPERTIES ENVIRONMENT GJC_PROGRAMS=$<TARGET_FILE_DIR:hub>)
    endif()
else()
    message(STATUS "The Python package is not tested: it needs Python 3.9 and a plain build")
endif()

if(GJC_INSTALL AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_C_FLAGS MATCHES "sanitize")
    find_program(GJC_BASH bash)
    set(addon none)
    if(TARGET gjc_node)
        set_target_properties(gjc_node PROPERTIES EXCLUDE_FROM_ALL OFF)
        set(addon $<TARGET_FILE:gjc_node>)
    endif()
    foreach(runtime node bun)
        add_test(NAME npm.${runtime} COMMAND ${GJC_BASH} ${CMAKE_CURRENT_SOURCE_DIR}/bindings/node/run
                                            --addon ${addon} ${runtime})
        set_tests_properties(npm.${runtime} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
else()
    message(STATUS "The npm package is not tested: it needs a plain build")
endif()

# The rest is Linux's. The other systems have folders of their own.
if(NOT GJC_SYSTEM STREQUAL linux)
    return()
endif()

pkg_check_modules(CHECK IMPORTED_TARGET check)
if(NOT CHECK_FOUND)
    message(STATUS "No tests are built, because Check is not installed")
    return()
endif()

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
gjc_configure(test_support)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(test_support PUBLIC gjc_static PkgConfig::CHECK PkgConfig::GJC_DEPENDENCIES)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(test_support PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# One program for each folder of unit/. Each of its test_<name>.c files is a ctest test, <folder>.<name>.
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(folder ${folders})
    file(GLOB sources CONFIGURE_DEPENDS unit/${folder}/*.c)
    add_executable(test_${folder} ${sources})
    gjc_configure(test_${folder})
    # Tests are compiled far more often than they are worth optimising.
    target_compile_options(test_${folder} PRIVATE -O0)
    target_link_libraries(test_${folder} PRIVATE test_support)
    if(TARGET gjc_programs)
        add_dependencies(test_${folder} gjc_programs)
    endif()
    foreach(source ${sources})
        if(source MATCHES "/test_([a-z0-9_]+)\\.c$")
            add_test(NAME ${folder}.${CMAKE_MATCH_1} COMMAND test_${folder} ${CMAKE_MATCH_1})
        endif()
    endforeach()
endforeach()
include(released/embed.cmake)
# The longest start first, so that none is left to run alone at the end.
set_tests_properties(whole.power store.model registry.crashes store.several claim.faults PROPERTIES COST 30)

add_test(NAME checks.layers
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/checks/layers ${CMAKE_NM} $<TARGET_OBJECTS:gjc_objects>
         COMMAND_EXPAND_LISTS)
add_test(NAME checks.interface
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/checks/interface ${CMAKE_NM} $<TARGET_FILE:gjc> $<TARGET_FILE:gjc_static>)

# These use the library as installed, from programs that the system's plain compilers build.
if(GJC_INSTALL AND TARGET gjc_programs AND NOT CMAKE_CROSSCOMPILING AND NOT CMAKE_C_FLAGS MATCHES "sanitize|coverage")
    set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
    add_test(NAME installed.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/install ${PROJECT_BINARY_DIR} ${prefix})
    add_test(NAME installed.routes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/routes ${prefix})
    add_test(NAME installed.manuals COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/manuals ${prefix})
    add_test(NAME installed.recipes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/recipes ${prefix})
    add_test(NAME installed.bindings COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/bindings/run ${prefix})
    set_tests_properties(installed.install PROPERTIES FIXTURES_SETUP installed COST 40)
    set_tests_properties(installed.routes installed.manuals installed.recipes installed.bindings
                         PROPERTIES FIXTURES_REQUIRED installed COST 40)
endif()
