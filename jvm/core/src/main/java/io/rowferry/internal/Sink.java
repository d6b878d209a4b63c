package io.rowferry.internal;

import java.io.IOException;
import java.io.Serializable;

/** What every worker of a prepared write needs. */
public final class Sink implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String location;
  private final String plan;
  private final Options options;
  private final Field table;

  Sink(String location, String plan, Options options, Field table) {
    this.location = location;
    this.plan = plan;
    this.options = options;
    this.table = table;
  }

  /** Attempts at a split may run side by side, under different numbers. */
  public Writer open(long split, long attempt, Storage storage) throws IOException {
    return new Writer(new Run(location, Workers.options(options, storage), storage),
        new Column(table),
        job -> Native.startSplit(job, Native.bytes(location), Native.bytes(plan), split, attempt));
  }
}
