package io.rowferry.parquet;

import io.rowferry.internal.Field;
import io.rowferry.internal.Options;
import io.rowferry.internal.Reader;
import io.rowferry.internal.Run;
import io.rowferry.internal.Vector;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads a file row by row. */
public final class RowParquetReader implements ParquetReader<Row> {
  private final Reader reader;
  private final List<String> names;
  private final boolean[] isInt96;

  RowParquetReader(InputFile file, Options options) throws IOException {
    reader = Reader.open(file.location, options, file.storage);
    names = Field.names(reader.columns());
    isInt96 = new boolean[names.size()];
    try {
      List<String> int96 = reader.isParquet() ? int96Columns(file) : Collections.emptyList();
      for (int i = 0; i < isInt96.length; i++) {
        isInt96[i] = int96.contains(names.get(i));
      }
    } catch (IOException failure) {
      close();
      throw failure;
    }
  }

  public static Builder<Row> builder(InputFile file) {
    return new Builder<Row>() {
      private final Map<String, String> options = new HashMap<>();

      @Override
      public Builder<Row> withOption(String name, String value) {
        options.put(name, value);
        return this;
      }

      @Override
      public ParquetReader<Row> build() throws IOException {
        return new RowParquetReader(file, Options.of(options));
      }
    };
  }

  @Override
  public Row read() throws IOException {
    if (!reader.nextRow()) {
      return null;
    }
    List<Object> values = new ArrayList<>(names.size());
    for (Vector vector : reader.vectors()) {
      values.add(RowValues.get(vector, reader.row(), isInt96[values.size()]));
    }
    return new GenericRow(names, values);
  }

  @Override
  public void close() {
    reader.close();
  }

  private static List<String> int96Columns(InputFile file) throws IOException {
    try (Run run = new Run(file.location, Options.NONE, file.storage)) {
      return run.inspect(file.location).results("int96_columns/*");
    }
  }
}
