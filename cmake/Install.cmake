install(TARGETS gjc EXPORT gjc LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
        RUNTIME COMPONENT runtime ARCHIVE COMPONENT development)
install(TARGETS gjc_static EXPORT gjc_static ARCHIVE COMPONENT development)
install(DIRECTORY include/gjc bindings/cpp/include/gjc TYPE INCLUDE COMPONENT development)

include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/gjc)
configure_package_config_file(cmake/gjcConfig.cmake.in gjcConfig.cmake INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(gjcConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT gjc NAMESPACE gjc:: DESTINATION ${package_directory} COMPONENT development)
install(EXPORT gjc_static NAMESPACE gjc:: DESTINATION ${package_directory} COMPONENT development)
install(FILES cmake/Dependencies.cmake ${PROJECT_BINARY_DIR}/gjcConfig.cmake
              ${PROJECT_BINARY_DIR}/gjcConfigVersion.cmake
        DESTINATION ${package_directory} COMPONENT development)

# gjc.pc finds the prefix from its own place, so an installed tree can be moved.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(NOT GJC_SELF_CONTAINED)
    string(REPLACE ";" ", " pc_requires "${GJC_REQUIRED_MODULES}")
    string(REPLACE ">=" " >= " pc_requires "${pc_requires}")
endif()
list(TRANSFORM GJC_SYSTEM_LIBRARIES REPLACE "^Threads::Threads$" -pthread OUTPUT_VARIABLE pc_libraries)
list(TRANSFORM pc_libraries PREPEND -l REGEX "^[^-]")
list(JOIN pc_libraries " " pc_libraries)
configure_file(pkgconfig/gjc.pc.in gjc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gjc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT development)
