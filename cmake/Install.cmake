install(TARGETS gjc gjc_static)
install(DIRECTORY include/gjc TYPE INCLUDE)

# gjc.pc finds the prefix from its own place, so an installed tree can be moved.
file(RELATIVE_PATH pc_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_prefix ${pc_prefix})
file(RELATIVE_PATH pc_libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REPLACE ";" ", " pc_requires "${GJC_REQUIRED_MODULES}")
string(REPLACE ">=" " >= " pc_requires "${pc_requires}")
configure_file(pkgconfig/gjc.pc.in gjc.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gjc.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
