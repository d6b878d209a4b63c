package io.rowferry.internal;

import io.rowferry.RowferryException;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.function.LongToIntFunction;

/** Takes rows for one split, or for a whole destination. Closing it early discards them. */
public final class Writer implements Closeable {
  private static final int MOST_ROWS = 1 << 15;
  private static final int MOST_BYTES = 4 << 20;
  private static final int ROWS_BETWEEN_MEASURES = 16;

  private final Run run;
  private final Column table;

  /** Takes the run over, and starts its write. */
  Writer(Run run, Column table, LongToIntFunction start) throws RowferryException {
    this.run = run;
    this.table = table;
    try {
      run.check(start.applyAsInt(run.job()));
    } catch (RowferryException | RuntimeException failure) {
      run.close();
      throw failure;
    }
  }

  /** Writes all of a destination from this process. It ends with {@link #commit}. */
  public static Writer open(String location, List<Field> columns, Options options, Storage storage)
      throws IOException {
    Column table = new Column(Field.struct("", columns));
    return new Writer(
        new Run(location, options, storage), table, job -> prepare(job, location, table, 0));
  }

  static int prepare(long job, String location, Column table, long splits) {
    Column.Flattened schema = new Column.Flattened();
    table.flattenSchema(schema, false);
    return Native.prepare(job, Native.bytes(location), schema.arrays(), schema.numbers(), splits);
  }

  /** Each takes one value before {@link #endRow}. */
  public List<Column> columns() {
    return table.children();
  }

  public void endRow() throws RowferryException {
    table.endNested();
    rowAdded();
  }

  /** Adds a list of values in order, or a map by name, as {@link Values} has them. */
  public void addRow(Object row) throws RowferryException {
    Values.add(table, row);
    rowAdded();
  }

  /** Ends a split, and gives its receipt. */
  public String finish() throws RowferryException {
    try {
      flush();
      return run.check(Native.finish(run.job())).result("receipt");
    } finally {
      close();
    }
  }

  public void commit() throws RowferryException {
    try {
      flush();
      run.check(Native.commit(run.job(), new byte[0][]));
    } finally {
      close();
    }
  }

  @Override
  public void close() {
    run.close();
  }

  private void rowAdded() throws RowferryException {
    int rows = table.length();
    if (rows == MOST_ROWS || (rows % ROWS_BETWEEN_MEASURES == 0 && table.byteSize() > MOST_BYTES)) {
      flush();
    }
  }

  private void flush() throws RowferryException {
    if (table.length() > 0) {
      Column.Flattened batch = new Column.Flattened();
      table.flattenValues(batch);
      run.check(Native.write(run.job(), batch.arrays(), batch.numbers()));
      table.clear();
    }
  }
}
