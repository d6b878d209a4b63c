package io.rowferry.mapred;

import io.rowferry.internal.hadoop.MapOutput;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.OutputFormat;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.TextOutputFormat;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.util.Progressable;

/** Writes rowferry.destination, the job's output path or es.resource, with rowferry.write.*. */
public class RowferryOutputFormat implements OutputFormat<Object, Object> {
  @Override
  public void checkOutputSpecs(FileSystem unused, JobConf job) throws IOException {
    if (MapOutput.prepare(job, job.getCredentials())) {
      new TextOutputFormat<>().checkOutputSpecs(unused, job);
    }
  }

  @Override
  public RecordWriter<Object, Object> getRecordWriter(
      FileSystem unused, JobConf job, String name, Progressable progress) throws IOException {
    TaskAttemptID attempt = TaskAttemptID.forName(job.get("mapreduce.task.attempt.id"));
    return new MapOutput(job, job.getCredentials(), attempt.getTaskID(), name,
        extension -> FileOutputFormat.getTaskOutputPath(job, name + extension));
  }
}
