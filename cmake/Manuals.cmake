# The manual, and man pages. Those are made from the guide, the headers' comments and the programs' help, so that they
# cannot disagree with them.
find_program(GJC_AWK awk REQUIRED)
set(manuals ${PROJECT_BINARY_DIR}/man)
file(MAKE_DIRECTORY ${manuals}/man1 ${manuals}/man3 ${manuals}/man7)

file(GLOB headers CONFIGURE_DEPENDS include/gjc/*.h)
list(FILTER headers EXCLUDE REGEX "/gjc\\.h$")
set(pages ${manuals}/man7/libgjc-base.7)
add_custom_command(OUTPUT ${pages}
    COMMAND ${GJC_AWK} -v directory=${manuals} -v version=${PROJECT_VERSION}
            -f ${CMAKE_CURRENT_LIST_DIR}/header_pages.awk ${headers}
    DEPENDS ${headers} ${CMAKE_CURRENT_LIST_DIR}/header_pages.awk VERBATIM)
install(DIRECTORY ${manuals}/man3 ${manuals}/man7 TYPE MAN COMPONENT development)

if(TARGET gjc_programs AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
    get_target_property(programs gjc_programs MANUALLY_ADDED_DEPENDENCIES)
    foreach(program ${programs})
        add_custom_command(OUTPUT ${manuals}/man1/${program}.1
            COMMAND ${program} --help > ${manuals}/${program}.txt
            COMMAND ${GJC_AWK} -v version=${PROJECT_VERSION} -f ${CMAKE_CURRENT_LIST_DIR}/program_page.awk
                    ${manuals}/${program}.txt > ${manuals}/man1/${program}.1
            DEPENDS ${program} ${CMAKE_CURRENT_LIST_DIR}/program_page.awk VERBATIM)
        list(APPEND pages ${manuals}/man1/${program}.1)
    endforeach()
    install(DIRECTORY ${manuals}/man1 TYPE MAN COMPONENT tools)
endif()

file(GLOB entry_points CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/examples examples/gjc-*.c)
list(TRANSFORM entry_points REPLACE "\\.c$" "(1)")
list(TRANSFORM headers REPLACE ".*/(.*)\\.h$" "libgjc-\\1(7)" OUTPUT_VARIABLE header_pages)
string(JOIN ", " see_also ${header_pages} ${entry_points})
set(documents ${CMAKE_INSTALL_DATAROOTDIR}/doc/libgjc)
add_custom_command(OUTPUT ${manuals}/man7/libgjc.7
    COMMAND ${GJC_AWK} -v version=${PROJECT_VERSION} -v manual=${documents}/docs -v see_also=${see_also}
            -f ${CMAKE_CURRENT_LIST_DIR}/guide_page.awk ${PROJECT_SOURCE_DIR}/docs/guide.md > ${manuals}/man7/libgjc.7
    DEPENDS docs/guide.md ${CMAKE_CURRENT_LIST_DIR}/guide_page.awk VERBATIM)
list(APPEND pages ${manuals}/man7/libgjc.7)
install(FILES README.md CHANGELOG.md DESTINATION ${documents} COMPONENT development)
install(DIRECTORY docs DESTINATION ${documents} COMPONENT development)

add_custom_target(gjc_manuals ALL DEPENDS ${pages})
