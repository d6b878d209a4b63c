package io.rowferry.internal.hadoop;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.hadoop.SpreadSheetCellDAOArrayWritable;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.RecordReader;

/** The records of HadoopOffice's two input formats. */
public abstract class WorkbookRecords<V> implements RecordReader<Text, V> {
  private final WorkbookCells workbook;

  /** Hosts that combine files also divide large ones. Only the part at the start has records. */
  private WorkbookRecords(Path file, long start, Configuration job) throws IOException {
    workbook = start == 0 ? new WorkbookCells(file, job) : null;
  }

  public static WorkbookRecords<ArrayWritable> rows(Path file, long start, Configuration job)
      throws IOException {
    return new WorkbookRecords<ArrayWritable>(file, start, job) {
      @Override
      public boolean next(Text key, ArrayWritable value) throws IOException {
        SpreadSheetCellDAO[] row = nextRow();
        if (row != null) {
          setKey(key);
          value.set(row);
        }
        return row != null;
      }

      @Override
      public ArrayWritable createValue() {
        return new SpreadSheetCellDAOArrayWritable();
      }
    };
  }

  public static WorkbookRecords<SpreadSheetCellDAO> cells(Path file, long start, Configuration job)
      throws IOException {
    return new WorkbookRecords<SpreadSheetCellDAO>(file, start, job) {
      private SpreadSheetCellDAO[] row = {};
      private int column;

      @Override
      public boolean next(Text key, SpreadSheetCellDAO value) throws IOException {
        for (; row != null; row = nextRow(), column = 0) {
          while (column < row.length) {
            SpreadSheetCellDAO cell = row[column++];
            if (cell != null) {
              setKey(key);
              value.set(cell);
              return true;
            }
          }
        }
        return false;
      }

      @Override
      public SpreadSheetCellDAO createValue() {
        return new SpreadSheetCellDAO();
      }
    };
  }

  final SpreadSheetCellDAO[] nextRow() throws IOException {
    return workbook == null ? null : workbook.nextRow();
  }

  final void setKey(Text key) {
    workbook.setKey(key);
  }

  @Override
  public final Text createKey() {
    return new Text();
  }

  @Override
  public final long getPos() {
    return 0;
  }

  @Override
  public final float getProgress() {
    return workbook == null ? 1 : workbook.progress();
  }

  @Override
  public final void close() {
    if (workbook != null) {
      workbook.close();
    }
  }
}
