package io.rowferry.parquet;

/** Row groups, counted from 0 and without the end. */
public interface ChunkInterval {
  long getStartPosition();

  long getEndPosition();
}
