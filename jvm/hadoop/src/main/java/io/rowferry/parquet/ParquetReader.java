package io.rowferry.parquet;

import java.io.Closeable;
import java.io.IOException;

/** Gives records until it gives null. {@link RowParquetReader} builds one. */
public interface ParquetReader<T> extends Closeable {
  T read() throws IOException;

  /** The settings of a reader. */
  interface Builder<T> {
    /** Any of rowferry's options for a source, such as "columns" or "where". */
    Builder<T> withOption(String name, String value);

    ParquetReader<T> build() throws IOException;
  }
}
