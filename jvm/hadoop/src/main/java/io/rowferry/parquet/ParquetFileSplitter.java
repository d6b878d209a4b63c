package io.rowferry.parquet;

import io.rowferry.internal.Options;
import io.rowferry.internal.Run;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Ends an interval once its row groups reach a size before compression. */
public final class ParquetFileSplitter implements FileSplitter {
  private static final long DEFAULT_BYTES = 64L << 20;

  private final InputFile file;
  private final long bytes;

  public ParquetFileSplitter(InputFile file) {
    this(file, DEFAULT_BYTES);
  }

  public ParquetFileSplitter(InputFile file, long bytes) {
    this.file = file;
    this.bytes = bytes;
  }

  @Override
  public List<ChunkInterval> getSplits() {
    try {
      return divide();
    } catch (IOException failure) {
      throw new IllegalStateException("E-PIOJ-4: " + failure.getMessage(), failure);
    }
  }

  List<ChunkInterval> divide() throws IOException {
    try (Run run = new Run(file.location, Options.NONE, file.storage)) {
      List<String> starts = run.divideRowGroups(file.location, bytes).results("intervals/*/start");
      List<String> ends = run.results("intervals/*/end");
      List<ChunkInterval> intervals = new ArrayList<>();
      for (int i = 0; i < starts.size(); i++) {
        intervals.add(
            new ChunkIntervalImpl(Long.parseLong(starts.get(i)), Long.parseLong(ends.get(i))));
      }
      return intervals;
    }
  }
}
