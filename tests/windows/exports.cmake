# Checks that the DLL exports exactly the functions of the public headers, and needs no DLL of MinGW's runtime.
# Usage: cmake -DOBJDUMP=PROGRAM -DLIBRARY=DLL -DHEADERS=DIRECTORY -P exports.cmake
execute_process(COMMAND ${OBJDUMP} -p ${LIBRARY} OUTPUT_VARIABLE dump COMMAND_ERROR_IS_FATAL ANY)
if(dump MATCHES "DLL Name: (libgcc|libwinpthread|libssp)[^\n]*")
    message(FATAL_ERROR "${CMAKE_MATCH_0}")
endif()

string(REGEX REPLACE ".*\\[Ordinal/Name Pointer\\] Table[^\n]*\n" "" dump "${dump}")
string(FIND "${dump}" "\n\n" end)
string(SUBSTRING "${dump}" 0 ${end} dump)
string(REGEX MATCHALL "[A-Za-z_][A-Za-z0-9_]*\n" exported "${dump}\n")
list(TRANSFORM exported STRIP)
list(REMOVE_ITEM exported Name) # a heading

file(GLOB headers ${HEADERS}/*.h)
foreach(header ${headers})
    file(READ ${header} text)
    string(REGEX MATCHALL "\nGJC_API [^(;]*\\(" declarations "${text}")
    list(TRANSFORM declarations REPLACE ".*(gjc_[a-z0-9_]+)\\($" "\\1")
    list(APPEND declared ${declarations})
endforeach()

list(SORT exported)
list(SORT declared)
if(NOT declared OR NOT exported STREQUAL declared)
    message(FATAL_ERROR "The DLL exports ${exported}\nbut the headers declare ${declared}")
endif()
