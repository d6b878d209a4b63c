rowferry_add_subdirectories(.)
