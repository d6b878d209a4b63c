package io.rowferry.hive;

import io.rowferry.internal.Reader;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.RecordReader;

/** Rows for {@link RowferrySerde}. */
abstract class HiveRecords implements RecordReader<NullWritable, Writable> {
  private final List<TypeInfo> types;
  private final List<Integer> places;

  /** {@code places} says which of the table's columns the vectors are. The others are null. */
  HiveRecords(List<TypeInfo> types, List<Integer> places) {
    this.types = types;
    this.places = places;
  }

  /** Gives the reader at its next row, or null. */
  abstract Reader advance() throws IOException;

  @Override
  public boolean next(NullWritable key, Writable value) throws IOException {
    Reader reader = advance();
    if (reader == null) {
      return false;
    }
    Object[] values = new Object[types.size()];
    for (int i = 0; i < places.size(); i++) {
      values[places.get(i)] =
          HiveValues.read(reader.vectors().get(i), reader.row(), types.get(places.get(i)));
    }
    ((HiveRow) value).values = Arrays.asList(values);
    return true;
  }

  @Override
  public NullWritable createKey() {
    return NullWritable.get();
  }

  @Override
  public Writable createValue() {
    return new HiveRow();
  }

  @Override
  public long getPos() {
    return 0;
  }
}
