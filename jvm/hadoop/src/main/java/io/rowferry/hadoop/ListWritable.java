package io.rowferry.hadoop;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.Writable;

/** An ArrayWritable that can cross a shuffle, with nulls among its items. */
public final class ListWritable extends ArrayWritable {
  public ListWritable() {
    this(new Writable[0]);
  }

  public ListWritable(Writable[] items) {
    super(Writable.class, items);
  }

  @Override
  public void write(DataOutput out) throws IOException {
    MapWritable byPlace = new MapWritable();
    for (Writable item : get()) {
      byPlace.put(new IntWritable(byPlace.size()), item);
    }
    byPlace.write(out);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    MapWritable byPlace = new MapWritable();
    byPlace.readFields(in);
    set(new Writable[byPlace.size()]);
    byPlace.forEach((place, item) -> get()[((IntWritable) place).get()] = item);
  }
}
