package io.rowferry.hive;

import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hive.ql.io.HiveOutputFormat;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.util.Progressable;

/** An output format that only Hive uses, through its own method. */
interface HiveOutput extends HiveOutputFormat<NullWritable, Writable> {
  @Override
  default RecordWriter<NullWritable, Writable> getRecordWriter(
      FileSystem files, JobConf job, String name, Progressable progress) {
    throw new UnsupportedOperationException("outside Hive, use the formats of io.rowferry.mapred");
  }

  @Override
  default void checkOutputSpecs(FileSystem files, JobConf job) {}
}
