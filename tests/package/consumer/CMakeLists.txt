cmake_minimum_required(VERSION 3.25)
project(marks LANGUAGES CXX)

find_package(fieldmark 0.1 REQUIRED)
add_executable(marks main.cpp)
target_link_libraries(marks PRIVATE fieldmark::fieldmark)
