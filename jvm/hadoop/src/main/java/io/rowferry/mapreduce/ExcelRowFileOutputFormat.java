package io.rowferry.mapreduce;

import io.rowferry.internal.hadoop.NewApi;
import io.rowferry.internal.hadoop.WorkbookOutput;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Writes a task's arrays of cells to one workbook, as in HadoopOffice. */
public class ExcelRowFileOutputFormat extends FileOutputFormat<NullWritable, ArrayWritable> {
  @Override
  public RecordWriter<NullWritable, ArrayWritable> getRecordWriter(TaskAttemptContext task)
      throws IOException {
    Configuration job = task.getConfiguration();
    return NewApi.writer(
        new WorkbookOutput<>(getDefaultWorkFile(task, WorkbookOutput.extension(job)), job));
  }
}
