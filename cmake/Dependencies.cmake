# What libgjc links. The installed CMake package includes this file too, for users of the static library.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
set(GJC_REQUIRED_MODULES "libcrypto>=3.0" "jansson>=2.13" "yaml-0.1" "libutf8proc")
pkg_check_modules(GJC_DEPENDENCIES REQUIRED IMPORTED_TARGET GLOBAL ${GJC_REQUIRED_MODULES})
