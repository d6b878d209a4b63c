package io.rowferry.internal;

import java.io.Closeable;
import java.io.IOException;

/** Reads the splits of one task, one after the other. */
public final class Splits implements Closeable {
  private final Source source;
  private final Split[] splits;
  private final Storage storage;
  private int started;
  private Reader reader;

  public Splits(Source source, Split[] splits, Storage storage) {
    this.source = source;
    this.splits = splits.clone();
    this.storage = storage;
  }

  public boolean nextBatch() throws IOException {
    return (reader != null && reader.nextBatch()) || startNext();
  }

  public boolean nextRow() throws IOException {
    return (reader != null && reader.nextRow()) || startNext();
  }

  /** Holds the current batch and row. */
  public Reader reader() {
    return reader;
  }

  public String location() {
    return splits[started - 1].location;
  }

  public float progress() {
    return (started - (reader == null ? 0 : 1 - reader.progress())) / Math.max(1, splits.length);
  }

  @Override
  public void close() {
    if (reader != null) {
      reader.close();
      reader = null;
    }
  }

  private boolean startNext() throws IOException {
    for (close(); started < splits.length; close()) {
      reader = source.open(splits[started++], storage);
      if (reader.nextBatch()) {
        return true;
      }
    }
    return false;
  }
}
