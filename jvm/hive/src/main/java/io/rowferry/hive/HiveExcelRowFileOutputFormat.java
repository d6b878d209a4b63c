package io.rowferry.hive;

import io.rowferry.internal.Writer;
import io.rowferry.internal.hadoop.WorkbookOutput;
import java.io.IOException;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator.RecordWriter;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.util.Progressable;

/** Writes the rows of {@link ExcelSerde} to a workbook for each task. */
public class HiveExcelRowFileOutputFormat implements HiveOutput {
  @Override
  public RecordWriter getHiveRecordWriter(JobConf job, Path file, Class<? extends Writable> type,
      boolean compresses, Properties table, Progressable progress) throws IOException {
    TableFacts facts = new TableFacts(table);
    Writer writer =
        WorkbookOutput.open(file, facts.fields(), WorkbookOutput.options(facts.withKeys(job)), job);
    return new RecordWriter() {
      @Override
      public void write(Writable row) throws IOException {
        writer.addRow(((HiveRow) row).values);
      }

      @Override
      public void close(boolean aborts) throws IOException {
        if (!aborts) {
          writer.commit();
        }
        writer.close();
      }
    };
  }
}
