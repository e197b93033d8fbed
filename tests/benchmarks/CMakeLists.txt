# One program for each folder. They call the shared library, as users do.
pkg_check_modules(PEERS REQUIRED IMPORTED_TARGET libproc2 sqlite3)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/benchmarks)

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
list(REMOVE_ITEM folders CMakeLists.txt binding growth support)
foreach(folder ${folders})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c support/*.c)
    add_executable(bench_${folder} ${sources})
    gjc_configure(bench_${folder})
    set_target_properties(bench_${folder} PROPERTIES OUTPUT_NAME ${folder})
    target_include_directories(bench_${folder} PRIVATE .)
    target_link_options(bench_${folder} PRIVATE LINKER:--as-needed)
    target_link_libraries(bench_${folder} PRIVATE gjc lockfile PkgConfig::PEERS PkgConfig::GJC_DEPENDENCIES
                          Threads::Threads)
endforeach()
target_sources(bench_node PRIVATE binding/binding.c)
target_sources(bench_python PRIVATE binding/binding.c)

# This one is in Python.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/growth/main.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/growth SYMBOLIC)
