package io.rowferry.parquet;

import java.util.List;

/** Divides a file among workers. */
public interface FileSplitter {
  List<ChunkInterval> getSplits();
}
