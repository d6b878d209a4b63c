target_sources(rowferry_engine PRIVATE read_back.cc)
rowferry_add_subdirectories(.)
