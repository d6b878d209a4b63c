package io.rowferry.parquet;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Joins intervals that overlap or touch. */
public final class ChunkIntervalMerger {
  public List<ChunkInterval> sortAndMerge(List<ChunkInterval> intervals) {
    if (intervals == null) {
      return null;
    }
    List<ChunkInterval> sorted = new ArrayList<>(intervals);
    sorted.sort(Comparator.comparingLong(ChunkInterval::getStartPosition));
    List<ChunkInterval> merged = new ArrayList<>();
    for (ChunkInterval next : sorted) {
      ChunkInterval last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
      if (last == null || last.getEndPosition() < next.getStartPosition()) {
        merged.add(next);
      } else if (last.getEndPosition() < next.getEndPosition()) {
        merged.set(merged.size() - 1,
            new ChunkIntervalImpl(last.getStartPosition(), next.getEndPosition()));
      }
    }
    return merged;
  }
}
