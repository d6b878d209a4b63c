package io.rowferry.parquet;

import java.io.Serializable;
import java.util.Objects;

/** An interval that can be sent to a worker. */
public final class ChunkIntervalImpl implements ChunkInterval, Serializable {
  private static final long serialVersionUID = 1L;

  private final long start;
  private final long end;

  public ChunkIntervalImpl(long start, long end) {
    this.start = start;
    this.end = end;
  }

  @Override
  public long getStartPosition() {
    return start;
  }

  @Override
  public long getEndPosition() {
    return end;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof ChunkIntervalImpl && start == ((ChunkIntervalImpl) other).start
        && end == ((ChunkIntervalImpl) other).end;
  }

  @Override
  public int hashCode() {
    return Objects.hash(start, end);
  }

  @Override
  public String toString() {
    return "[" + start + "," + end + ")";
  }
}
