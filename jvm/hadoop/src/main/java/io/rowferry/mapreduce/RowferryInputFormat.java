package io.rowferry.mapreduce;

import io.rowferry.internal.hadoop.MapRecords;
import io.rowferry.internal.hadoop.NewApi;
import io.rowferry.internal.hadoop.PlannedSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** Reads rowferry.source, the job's input paths or es.resource, with options rowferry.read.*. */
public class RowferryInputFormat extends InputFormat<Text, MapWritable> {
  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    List<InputSplit> splits = new ArrayList<>();
    PlannedSplit.plan(job.getConfiguration(), job.getCredentials())
        .forEach(split -> splits.add(new NewApi.Split(split)));
    return splits;
  }

  @Override
  public RecordReader<Text, MapWritable> createRecordReader(
      InputSplit unused, TaskAttemptContext context) {
    return NewApi.reader(
        (split, task) -> new MapRecords(((NewApi.Split) split).planned, task.getConfiguration()));
  }
}
