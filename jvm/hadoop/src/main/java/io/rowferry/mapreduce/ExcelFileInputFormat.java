package io.rowferry.mapreduce;

import io.rowferry.internal.hadoop.NewApi;
import io.rowferry.internal.hadoop.WorkbookRecords;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.input.FileSplit;

/** A record for each row of a workbook, as in HadoopOffice. A key is such as "[a.xlsx]Q3!A7". */
public class ExcelFileInputFormat extends FileInputFormat<Text, ArrayWritable> {
  @Override
  public RecordReader<Text, ArrayWritable> createRecordReader(
      InputSplit unused, TaskAttemptContext context) {
    return NewApi.reader((split, task) -> {
      FileSplit file = (FileSplit) split;
      return WorkbookRecords.rows(file.getPath(), file.getStart(), task.getConfiguration());
    });
  }

  @Override
  protected boolean isSplitable(JobContext job, Path file) {
    return false;
  }
}
