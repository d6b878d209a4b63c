package io.rowferry.hive;

import java.io.DataInput;
import java.io.DataOutput;
import org.apache.hadoop.io.Writable;

/** Hands a row between a format and its SerDe, within one task. */
final class HiveRow implements Writable {
  Object values;

  @Override
  public void write(DataOutput out) {
    throw new UnsupportedOperationException("a row stays in its task");
  }

  @Override
  public void readFields(DataInput in) {
    throw new UnsupportedOperationException("a row stays in its task");
  }
}
