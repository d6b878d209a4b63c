package io.rowferry.mapred;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.internal.hadoop.WorkbookOutput;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.mapred.FileOutputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.util.Progressable;

/** Writes a task's cells to one workbook, as in HadoopOffice. */
public class ExcelFileOutputFormat extends FileOutputFormat<NullWritable, SpreadSheetCellDAO> {
  @Override
  public RecordWriter<NullWritable, SpreadSheetCellDAO> getRecordWriter(
      FileSystem unused, JobConf job, String name, Progressable progress) throws IOException {
    return new WorkbookOutput<>(getTaskOutputPath(job, name + WorkbookOutput.extension(job)), job);
  }
}
