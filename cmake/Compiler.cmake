# Settings are put on our own targets only, so a parent project's flags stay as they are.

# gjc_configure(<target> [STRICT]): the language, the platform's macros and warnings.
function(gjc_configure target)
    set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
    target_compile_definitions(${target} PRIVATE ${GJC_SYSTEM_DEFINITIONS})
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${GJC_WERROR}>:-Werror>)
    if("STRICT" IN_LIST ARGN)
        target_compile_options(${target} PRIVATE
            -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes
            -Wold-style-definition -Wcast-qual -Wwrite-strings -Wformat=2 -Wundef -Wvla -Wdouble-promotion
            -Wimplicit-fallthrough)
    endif()
endfunction()
