package io.rowferry.hive;

import io.rowferry.internal.hadoop.WorkbookOutput;
import java.io.IOException;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.Progressable;

/** Writes the cells of {@link ExcelSpreadSheetCellDAOSerde} to a workbook for each task. */
public class HiveExcelCellFileOutputFormat implements HiveOutput {
  @Override
  public RecordWriter getHiveRecordWriter(JobConf job, Path file, Class<? extends Writable> type,
      boolean compresses, Properties table, Progressable progress) throws IOException {
    WorkbookOutput<Writable> cells =
        new WorkbookOutput<>(file, new TableFacts(table).withKeys(job));
    return new RecordWriter() {
      @Override
      public void write(Writable cell) throws IOException {
        cells.write(null, cell);
      }

      @Override
      public void close(boolean aborts) throws IOException {
        if (!aborts) {
          cells.close(null);
        }
        cells.abort();
      }
    };
  }
}
