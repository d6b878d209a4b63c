rowferry_module(LIBRARIES Parquet::parquet_shared CONNECTORS ParquetConnector)
set_source_files_properties(
  writing/encoder.cc TARGET_DIRECTORY rowferry_engine
  PROPERTIES COMPILE_DEFINITIONS ROWFERRY_WRITER="rowferry version ${PROJECT_VERSION}")
