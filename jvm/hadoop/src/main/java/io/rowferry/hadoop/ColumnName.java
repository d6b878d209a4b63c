package io.rowferry.hadoop;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.WritableUtils;

/** A key that equals a plain Text, and keeps the order of columns that a MapWritable loses. */
public final class ColumnName extends Text {
  private int place;

  public ColumnName() {}

  public ColumnName(String name, int place) {
    super(name);
    this.place = place;
  }

  /** Other keys come last. */
  public static int placeOf(Object key) {
    return key instanceof ColumnName ? ((ColumnName) key).place : Integer.MAX_VALUE;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    super.write(out);
    WritableUtils.writeVInt(out, place);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    super.readFields(in);
    place = WritableUtils.readVInt(in);
  }
}
