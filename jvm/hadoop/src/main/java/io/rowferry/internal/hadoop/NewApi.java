package io.rowferry.internal.hadoop;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Presents the splits, readers and writers of the mapred API to the mapreduce API. */
public final class NewApi {
  private NewApi() {}

  /** Opens a reader of the mapred API. */
  public interface Opener<K, V> {
    org.apache.hadoop.mapred.RecordReader<K, V> open(InputSplit split, TaskAttemptContext task)
        throws IOException;
  }

  /** Holds a planned split, which as a FileSplit some hosts would divide or combine. */
  public static final class Split extends InputSplit implements Writable {
    public final PlannedSplit planned;

    public Split() {
      this(new PlannedSplit());
    }

    public Split(PlannedSplit planned) {
      this.planned = planned;
    }

    @Override
    public long getLength() {
      return planned.getLength();
    }

    @Override
    public String[] getLocations() {
      return new String[0];
    }

    @Override
    public void write(DataOutput out) throws IOException {
      planned.write(out);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      planned.readFields(in);
    }
  }

  public static <K, V> RecordReader<K, V> reader(Opener<K, V> opener) {
    return new RecordReader<K, V>() {
      private org.apache.hadoop.mapred.RecordReader<K, V> records;
      private K key;
      private V value;

      @Override
      public void initialize(InputSplit split, TaskAttemptContext task) throws IOException {
        close();
        records = opener.open(split, task);
      }

      @Override
      public boolean nextKeyValue() throws IOException {
        key = records.createKey();
        value = records.createValue();
        return records.next(key, value);
      }

      @Override
      public K getCurrentKey() {
        return key;
      }

      @Override
      public V getCurrentValue() {
        return value;
      }

      @Override
      public float getProgress() throws IOException {
        return records == null ? 0 : records.getProgress();
      }

      @Override
      public void close() throws IOException {
        if (records != null) {
          records.close();
          records = null;
        }
      }
    };
  }

  public static <K, V> RecordWriter<K, V> writer(
      org.apache.hadoop.mapred.RecordWriter<K, V> records) {
    return new RecordWriter<K, V>() {
      @Override
      public void write(K key, V value) throws IOException {
        records.write(key, value);
      }

      @Override
      public void close(TaskAttemptContext task) throws IOException {
        records.close(null);
      }
    };
  }
}
