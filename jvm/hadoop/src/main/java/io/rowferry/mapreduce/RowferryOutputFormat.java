package io.rowferry.mapreduce;

import io.rowferry.internal.hadoop.JobKeys;
import io.rowferry.internal.hadoop.MapOutput;
import io.rowferry.internal.hadoop.NewApi;
import java.io.IOException;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.mapreduce.lib.output.TextOutputFormat;

/** Writes rowferry.destination, the job's output path or es.resource, with rowferry.write.*. */
public class RowferryOutputFormat extends OutputFormat<Object, Object> {
  /** Hadoop takes every FileOutputFormat to have a folder, so this one only lends its rules. */
  private final FileOutputFormat<Object, Object> files = new TextOutputFormat<>();

  @Override
  public void checkOutputSpecs(JobContext job) throws IOException {
    if (MapOutput.prepare(job.getConfiguration(), job.getCredentials())) {
      files.checkOutputSpecs(job);
    }
  }

  @Override
  public OutputCommitter getOutputCommitter(TaskAttemptContext task) throws IOException {
    boolean writesFiles = JobKeys.destinationStore(task.getConfiguration()) == null;
    return writesFiles ? files.getOutputCommitter(task)
                       : new NullOutputFormat<>().getOutputCommitter(task);
  }

  @Override
  public RecordWriter<Object, Object> getRecordWriter(TaskAttemptContext task) throws IOException {
    String name = task.getConfiguration().get("mapreduce.output.basename", "");
    return NewApi.writer(new MapOutput(task.getConfiguration(), task.getCredentials(),
        task.getTaskAttemptID().getTaskID(), name,
        extension -> files.getDefaultWorkFile(task, extension)));
  }
}
