package io.rowferry.internal;

import io.rowferry.RowferryException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongToIntFunction;

/** A table that is being read, by batches or by rows. */
public final class Reader implements Closeable {
  private final Run run;
  private Field table;
  private List<Vector> vectors = Collections.emptyList();
  private int rows;
  private int row;
  private boolean hasEnded;

  /** Takes the run over, and starts its stream. */
  Reader(Run run, LongToIntFunction start) throws RowferryException {
    this.run = run;
    try {
      run.check(start.applyAsInt(run.job()));
      table = Field.at(Native.schemaAddress(run.job()));
    } catch (RowferryException | RuntimeException failure) {
      run.close();
      throw failure;
    }
  }

  /** Reads all of a location in this process. */
  public static Reader open(String location, Options options, Storage storage) throws IOException {
    byte[][] sources = {Native.bytes(location)};
    return new Reader(new Run(location, options, storage), job -> Native.read(job, sources));
  }

  public List<Field> columns() {
    return table.children();
  }

  /** Shows only the declared members of structs. */
  Reader narrowTo(List<Field> declared) {
    if (declared.stream().anyMatch(Members::hasStruct)) {
      List<Field> shown = new ArrayList<>();
      columns().forEach(
          column -> shown.add(Members.narrow(column, Members.find(declared, column.name))));
      table = table.withChildren(shown);
    }
    return this;
  }

  public boolean isParquet() {
    return "parquet".equals(run.result("format"));
  }

  /** Moves to a batch that has rows, and makes the vectors of the last one invalid. */
  public boolean nextBatch() throws RowferryException {
    vectors = Collections.emptyList();
    rows = 0;
    row = 0;
    while (rows == 0 && !hasEnded) {
      run.check(Native.next(run.job()));
      long address = Native.batchAddress(run.job());
      hasEnded = address == 0;
      if (!hasEnded) {
        Vector batch = new Vector(table, address, 0);
        vectors = batch.children();
        rows = batch.length();
      }
    }
    return rows > 0;
  }

  public boolean nextRow() throws RowferryException {
    return ++row < rows || nextBatch();
  }

  public List<Vector> vectors() {
    return vectors;
  }

  public int rowsInBatch() {
    return rows;
  }

  /** The current row's place in the vectors. */
  public int row() {
    return row;
  }

  public float progress() {
    return (float) Math.max(0, Native.progress(run.job()));
  }

  @Override
  public void close() {
    vectors = Collections.emptyList();
    rows = 0;
    run.close();
  }
}
