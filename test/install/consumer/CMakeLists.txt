# A user's project, which finds an installed Oriel.
cmake_minimum_required(VERSION 3.13)
project(consumer CXX)

find_package(Oriel 0.1 REQUIRED)

add_executable(tickets tickets.cpp)
target_link_libraries(tickets PRIVATE Oriel::oriel)
