# `cmake --build build --target package` makes the .deb packages, or an archive on other systems, and
# `package_source` the tarball.
set(CPACK_PACKAGE_NAME libgjc)
set(CPACK_PACKAGE_CONTACT "libgjc maintainers")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME libgjc-${PROJECT_VERSION})
set(special "[][+.*?^$()|\\]")
string(REGEX REPLACE "${special}" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
set(CPACK_SOURCE_IGNORE_FILES
    "^${source_pattern}/(build[^/]*|\\.git)(/|$)"
    "^${source_pattern}/(.*/)?(node_modules|target|__pycache__|\\.mypy_cache)(/|$)")
cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${PROJECT_SOURCE_DIR}" source_is_in_build)
if(NOT source_is_in_build)
    string(REGEX REPLACE "${special}" "\\\\\\0" build_pattern "${PROJECT_BINARY_DIR}")
    list(APPEND CPACK_SOURCE_IGNORE_FILES "^${build_pattern}(/|$)")
endif()

set(CPACK_GENERATOR TGZ)
if(GJC_SYSTEM STREQUAL linux)
    set(CPACK_GENERATOR DEB)
endif()
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(same_runtime "libgjc1 (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME libgjc1)
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION "The shared library.")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")

set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_NAME libgjc-dev)
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_DEVELOPMENT_DESCRIPTION "Headers, the static library, pkg-config and CMake files, and man pages.")
set(CPACK_DEBIAN_DEVELOPMENT_PACKAGE_DEPENDS
    "${same_runtime}, libssl-dev (>= 3.0), libjansson-dev (>= 2.13), libyaml-dev, libutf8proc-dev")

set(CPACK_DEBIAN_TOOLS_PACKAGE_NAME libgjc-tools)
set(CPACK_DEBIAN_TOOLS_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_TOOLS_DESCRIPTION "The gjc-* programs.")
set(CPACK_DEBIAN_TOOLS_PACKAGE_DEPENDS "${same_runtime}")

include(CPack)
