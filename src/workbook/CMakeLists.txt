find_package(hwy REQUIRED GLOBAL)
rowferry_module(LIBRARIES hwy::hwy)

pkg_check_modules(xml REQUIRED IMPORTED_TARGET GLOBAL libxml-2.0>=2.14)
set_source_files_properties(formats/markup/html_tokenizer.cc TARGET_DIRECTORY rowferry_engine
                            PROPERTIES INCLUDE_DIRECTORIES "${xml_INCLUDE_DIRS}")

pkg_check_modules(xmlsec REQUIRED xmlsec1-openssl)
set_source_files_properties(
  containers/signing/xml_signature.cc TARGET_DIRECTORY rowferry_engine
  PROPERTIES INCLUDE_DIRECTORIES "${xmlsec_INCLUDE_DIRS}" COMPILE_OPTIONS "${xmlsec_CFLAGS_OTHER}")

# Highway compiles this file again for each instruction set, by including it.
set_source_files_properties(formats/xlsx/read/scan_kernel.cc TARGET_DIRECTORY rowferry_engine
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
