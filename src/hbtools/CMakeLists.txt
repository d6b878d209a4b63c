add_library(rowferry_hbtools STATIC flags.cc tool.cc)
target_link_libraries(rowferry_hbtools PUBLIC rowferry_console)

foreach(program hbdump hbload)
  add_executable(${program} ${program}.cc)
  target_link_libraries(${program} PRIVATE rowferry_hbtools)
endforeach()
