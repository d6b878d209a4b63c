package io.rowferry.hive;

import io.rowferry.internal.Field;
import io.rowferry.internal.Reader;
import io.rowferry.internal.Splits;
import io.rowferry.internal.TableColumns;
import io.rowferry.internal.hadoop.HadoopStorage;
import io.rowferry.internal.hadoop.PlannedSplit;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.ColumnProjectionUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.InputFormat;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** The storage handler's input format. */
public class RowferryHiveInputFormat implements InputFormat<NullWritable, Writable> {
  @Override
  public InputSplit[] getSplits(JobConf job, int wish) throws IOException {
    TableFacts table = TableFacts.takeFrom(job);
    String location = table.location(job);
    Path known = FileInputFormat.getInputPaths(job)[0];
    TableColumns columns = table.columns(job);
    return PlannedSplit
        .plan(Collections.singletonList(location), columns.fields(), columns.forReading(), known,
            job, job.getCredentials())
        .toArray(new InputSplit[0]);
  }

  @Override
  public RecordReader<NullWritable, Writable> getRecordReader(
      InputSplit given, JobConf job, Reporter reporter) throws IOException {
    PlannedSplit split = (PlannedSplit) given;
    List<TypeInfo> types = TableFacts.takeFrom(job).types();
    List<Field> columns = split.source().columns();
    boolean readsAll = ColumnProjectionUtils.isReadAllColumns(job);
    List<Integer> wanted = ColumnProjectionUtils.getReadColumnIDs(job);
    List<Integer> places = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (readsAll || wanted.contains(i)) {
        places.add(i);
        names.add(columns.get(i).name);
      }
    }
    Splits splits =
        new Splits(split.source().select(names), split.splits(), new HadoopStorage(job));
    return new HiveRecords(types, places) {
      @Override
      Reader advance() throws IOException {
        return splits.nextRow() ? splits.reader() : null;
      }

      @Override
      public float getProgress() {
        return splits.progress();
      }

      @Override
      public void close() {
        splits.close();
      }
    };
  }
}
