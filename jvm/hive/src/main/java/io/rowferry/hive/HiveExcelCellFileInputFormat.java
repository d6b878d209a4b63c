package io.rowferry.hive;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.mapred.ExcelCellFileInputFormat;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** Reads cells for {@link ExcelSpreadSheetCellDAOSerde}, with the keys of their table. */
public class HiveExcelCellFileInputFormat extends ExcelCellFileInputFormat {
  @Override
  public RecordReader<Text, SpreadSheetCellDAO> getRecordReader(
      InputSplit split, JobConf job, Reporter reporter) throws IOException {
    return super.getRecordReader(
        split, TableFacts.ofFile(((FileSplit) split).getPath(), job).withKeys(job), reporter);
  }
}
