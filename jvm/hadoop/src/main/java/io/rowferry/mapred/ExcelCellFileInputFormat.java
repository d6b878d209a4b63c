package io.rowferry.mapred;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.internal.hadoop.WorkbookRecords;
import java.io.IOException;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** A record for each cell of a workbook, as in HadoopOffice. A key is such as "[a.xlsx]Q3!A7". */
public class ExcelCellFileInputFormat extends FileInputFormat<Text, SpreadSheetCellDAO> {
  @Override
  public RecordReader<Text, SpreadSheetCellDAO> getRecordReader(
      InputSplit split, JobConf job, Reporter reporter) throws IOException {
    FileSplit file = (FileSplit) split;
    return WorkbookRecords.cells(file.getPath(), file.getStart(), job);
  }

  @Override
  protected boolean isSplitable(FileSystem system, Path file) {
    return false;
  }
}
