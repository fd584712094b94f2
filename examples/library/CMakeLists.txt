cmake_minimum_required(VERSION 3.20)
project(Example LANGUAGES C)

find_package(Cruller 0.1 REQUIRED)
add_executable(compile compile.c)
target_link_libraries(compile Cruller::cruller)
