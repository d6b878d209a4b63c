package io.rowferry.hive;

import io.rowferry.hadoop.MSExcelUtil;
import io.rowferry.internal.Field;
import io.rowferry.internal.Options;
import io.rowferry.internal.Reader;
import io.rowferry.internal.Workers;
import io.rowferry.internal.hadoop.HadoopStorage;
import io.rowferry.internal.hadoop.JobKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;

/** Reads rows for {@link ExcelSerde}. The table's columns are those of a sheet, from A on. */
public class HiveExcelRowFileInputFormat extends FileInputFormat<NullWritable, Writable> {
  @Override
  public RecordReader<NullWritable, Writable> getRecordReader(
      InputSplit given, JobConf job, Reporter reporter) throws IOException {
    FileSplit split = (FileSplit) given;
    TableFacts table = TableFacts.ofFile(split.getPath(), job);
    // Hive may divide a large file. Only the part at the start has rows.
    Reader reader =
        split.getStart() == 0 ? open(split.getPath(), table.fields(), table.withKeys(job)) : null;
    List<Integer> places = new ArrayList<>();
    while (reader != null && places.size() < reader.columns().size()) {
      places.add(places.size());
    }
    return new HiveRecords(table.types(), places) {
      @Override
      Reader advance() throws IOException {
        return reader != null && reader.nextRow() ? reader : null;
      }

      @Override
      public float getProgress() {
        return reader == null ? 1 : reader.progress();
      }

      @Override
      public void close() {
        if (reader != null) {
          reader.close();
        }
      }
    };
  }

  @Override
  protected boolean isSplitable(FileSystem system, Path file) {
    return false;
  }

  /** The engine takes types by name, so a first look finds the names. */
  private static Reader open(Path file, List<Field> declared, JobConf job) throws IOException {
    String location = HadoopStorage.qualify(file, job);
    HadoopStorage storage = new HadoopStorage(job);
    String last = MSExcelUtil.getCellAddressA1Format(0, declared.size() - 1).replace("1", "");
    Options options = Workers.options(JobKeys.options(job, JobKeys.READ, location), storage)
                          .with("compat", "hadoopoffice")
                          .with("from", "workbook")
                          .plus("define", "hadoopoffice.read.spark.simplemode=true")
                          .withDefault("range", "A:" + last)
                          .withKeyPrefix(TableFacts.PREFIX);
    List<Field> typed = new ArrayList<>();
    try (Reader look = Reader.open(location, options, storage)) {
      look.columns().forEach(column -> typed.add(declared.get(typed.size()).named(column.name)));
    }
    return Reader.open(location, options.withTypes(typed), storage);
  }
}
