# Compiles the samples into test_released, so that it works wherever it is copied.
file(GLOB samples CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_LIST_DIR} ${CMAKE_CURRENT_LIST_DIR}/*/*.txt)
set(items "")
foreach(sample ${samples})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${sample})
    file(READ ${CMAKE_CURRENT_LIST_DIR}/${sample} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(REGEX REPLACE "\\.txt$" "" name ${sample})
    string(APPEND items "    {\"${name}\", (const unsigned char[]){${bytes}0}},\n")
endforeach()
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded_samples.c
     CONTENT "#include \"unit/released/samples.h\"\n\nconst struct sample samples[] = {\n${items}    {0},\n};\n")
target_sources(test_released PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded_samples.c)
