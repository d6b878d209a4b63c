package io.rowferry.parquet;

import io.rowferry.RowferryException;
import io.rowferry.internal.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.Consumer;

/** Reads intervals of row groups, in the file's order and each row once. */
public final class RowParquetChunkReader {
  private final InputFile file;
  private final List<ChunkInterval> intervals;

  public RowParquetChunkReader(InputFile file) {
    this.file = file;
    try {
      intervals = new ParquetFileSplitter(file, Long.MAX_VALUE).divide();
    } catch (IOException failure) {
      throw new IllegalStateException("E-PIOJ-3: " + failure.getMessage(), failure);
    }
  }

  public RowParquetChunkReader(InputFile file, long start, long end) {
    this(file, Collections.singletonList(new ChunkIntervalImpl(start, end)));
  }

  public RowParquetChunkReader(InputFile file, List<ChunkInterval> intervals) {
    if (intervals == null || intervals.isEmpty()) {
      throw new IllegalArgumentException("E-PIOJ-5: give at least one interval of row groups");
    }
    this.file = file;
    this.intervals = new ChunkIntervalMerger().sortAndMerge(intervals);
  }

  public void read(Consumer<Row> consumer) {
    try (RowIterator rows = iterator()) {
      rows.forEachRemaining(consumer);
    }
  }

  public RowIterator iterator() {
    return new RowIterator();
  }

  /** Reads one row ahead, and closes the file after the last. */
  public final class RowIterator implements Iterator<Row>, AutoCloseable {
    private final Iterator<ChunkInterval> rest = intervals.iterator();
    private RowParquetReader reader;
    private Row ahead = advance();

    private RowIterator() {}

    @Override
    public boolean hasNext() {
      return ahead != null;
    }

    @Override
    public Row next() {
      if (ahead == null) {
        throw new NoSuchElementException();
      }
      Row row = ahead;
      ahead = advance();
      return row;
    }

    @Override
    public void close() {
      ahead = null;
      if (reader != null) {
        reader.close();
        reader = null;
      }
    }

    private Row advance() {
      try {
        Row row = reader == null ? null : reader.read();
        while (row == null && rest.hasNext()) {
          close();
          ChunkInterval next = rest.next();
          String groups = next.getStartPosition() + ":" + next.getEndPosition();
          reader = new RowParquetReader(
              file, Options.NONE.with("from", "parquet").with("row-groups", groups));
          row = reader.read();
        }
        if (row == null) {
          close();
        }
        return row;
      } catch (IOException failure) {
        close();
        String message = "E-PIOJ-1: " + failure.getMessage();
        boolean isBadFile = failure instanceof RowferryException
            && !((RowferryException) failure).kind().equals("io");
        throw isBadFile ? new IllegalStateException(message, failure)
                        : new UncheckedIOException(message, failure);
      }
    }
  }
}
