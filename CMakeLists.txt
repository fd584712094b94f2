cmake_minimum_required(VERSION 3.20)
project(Cruller VERSION 0.1.0 LANGUAGES C)

option(CRULLER_WERROR "Treat compiler warnings as errors" OFF)
option(CRULLER_TESTS "Build the tests" ON)
set(CRULLER_SANITIZE "" CACHE STRING "The list for -fsanitize=")
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow -Wvla -Wconversion -Wno-sign-conversion
    -Wno-missing-field-initializers -ffp-contract=off $<$<BOOL:${CRULLER_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300
    CRULLER_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed,--gc-sections)
include_directories(src include)
if(CRULLER_SANITIZE)
    # An empty vector ends at NULL + 0, and glibc's test of a CPU feature shifts into the sign.
    # The instrumentation provokes false warnings.
    add_compile_options(-fsanitize=${CRULLER_SANITIZE} -fno-sanitize=pointer-overflow
        -fno-sanitize-recover=all -O1 -g1 -w)
    set_source_files_properties(src/target/x86/host.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
    add_link_options(-fsanitize=${CRULLER_SANITIZE})
endif()
if(CRULLER_SANITIZE MATCHES address)
    add_compile_definitions(ARENA_UNPOOLED)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ELF REQUIRED libelf)
pkg_check_modules(YAML REQUIRED yaml-0.1)

# Sets OUT to the C files under the given folders of src/.
function(cruller_sources out)
    list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c")
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(${out} ${files} PARENT_SCOPE)
endfunction()

# The front half also compiles the builtin library at build time, so it is a library of its own.
cruller_sources(front_sources base ir clc opt)
add_library(cruller_front STATIC ${front_sources})
target_link_libraries(cruller_front PUBLIC Threads::Threads m)

cruller_sources(core_sources isa object spirv lower regalloc sim target compiler runtime)
list(FILTER core_sources EXCLUDE REGEX "/compiler/api.c$")
add_library(cruller_core STATIC ${core_sources})
target_link_libraries(cruller_core PUBLIC cruller_front ${ELF_LDFLAGS} ${YAML_LDFLAGS})
target_include_directories(cruller_core SYSTEM PUBLIC ${ELF_INCLUDE_DIRS} ${YAML_INCLUDE_DIRS})

file(GLOB products CONFIGURE_DEPENDS cmake/*.cmake)
foreach(product ${products})
    include(${product})
endforeach()
include(packaging/package.cmake)

if(CRULLER_TESTS)
    enable_testing()
    add_subdirectory(bench)
    add_subdirectory(tests)
endif()
