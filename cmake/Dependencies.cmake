# What libgjc links. The installed CMake package includes this file too, for users of the static library.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
# CMake searches the modules' directories in this order, and tests/package/old-jansson has a jansson of its own.
set(GJC_REQUIRED_MODULES "jansson>=2.13" "libcrypto>=3.0" "yaml-0.1" "libutf8proc")
pkg_check_modules(GJC_DEPENDENCIES REQUIRED IMPORTED_TARGET GLOBAL ${GJC_REQUIRED_MODULES})
