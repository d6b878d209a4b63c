package io.rowferry.parquet;

import io.rowferry.internal.Storage;

/** A file to read. {@link HadoopInputFile} makes one. */
public class InputFile {
  final String location;
  final Storage storage;

  InputFile(String location, Storage storage) {
    this.location = location;
    this.storage = storage;
  }

  @Override
  public String toString() {
    return location;
  }
}
