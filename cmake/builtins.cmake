# The builtin library: OpenCL C that our own front end turns into tables of IR at build time.
cruller_sources(builtin_tool_sources builtins)
add_executable(compile-builtins ${builtin_tool_sources})
target_link_libraries(compile-builtins cruller_front)
set_target_properties(compile-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

file(GLOB_RECURSE builtin_sources CONFIGURE_DEPENDS src/builtins/*.cl)
file(GLOB_RECURSE builtin_headers CONFIGURE_DEPENDS src/builtins/*.h)
set(builtin_tables ${CMAKE_BINARY_DIR}/builtin_library.c)
add_custom_command(OUTPUT ${builtin_tables}
    COMMAND compile-builtins ${builtin_tables} ${PROJECT_SOURCE_DIR}/src ${builtin_sources}
    DEPENDS compile-builtins ${builtin_sources} ${builtin_headers}
    COMMENT "Compiling the builtin library" VERBATIM)
target_sources(cruller_core PRIVATE ${builtin_tables})
