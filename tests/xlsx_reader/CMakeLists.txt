find_package(EXPAT REQUIRED)
rowferry_native_test(xlsx_reader_test LIBRARIES EXPAT::EXPAT)
