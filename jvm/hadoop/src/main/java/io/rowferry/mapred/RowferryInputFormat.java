package io.rowferry.mapred;

import io.rowferry.internal.hadoop.MapRecords;
import io.rowferry.internal.hadoop.PlannedSplit;
import java.io.IOException;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** Reads rowferry.source, the job's input paths or es.resource, with options rowferry.read.*. */
public class RowferryInputFormat implements InputFormat<Text, MapWritable> {
  @Override
  public InputSplit[] getSplits(JobConf job, int wish) throws IOException {
    return PlannedSplit.plan(job, job.getCredentials()).toArray(new InputSplit[0]);
  }

  @Override
  public RecordReader<Text, MapWritable> getRecordReader(
      InputSplit split, JobConf job, Reporter reporter) {
    return new MapRecords((PlannedSplit) split, job);
  }
}
