cmake_minimum_required(VERSION 3.20)
project(list_blocks LANGUAGES CXX)

find_package(TIR REQUIRED CONFIG)

add_executable(list_blocks list_blocks.cpp)
target_link_libraries(list_blocks PRIVATE TIR::Dialect)
