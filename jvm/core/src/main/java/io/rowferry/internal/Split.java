package io.rowferry.internal;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** A part of a read or of its survey, which one worker does. */
public final class Split implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Its file, or empty for a part of a store. */
  public final String location;

  /** Its share of the file's size. */
  public final long bytes;

  final String text;

  Split(String text, String location, long bytes) {
    this.text = text;
    this.location = location;
    this.bytes = bytes;
  }

  /**
   * Groups neighbours into tasks of at most {@code mostBytes}, and into enough of them for all
   * slots. Each split also counts as {@code openingBytes}. A part of a store stays alone.
   */
  public static List<ArrayList<Split>> pack(
      List<Split> splits, int slots, long mostBytes, long openingBytes) {
    long total = splits.stream().mapToLong(split -> split.bytes + openingBytes).sum();
    long target = Math.min(mostBytes, (total + slots - 1) / slots);
    List<ArrayList<Split>> groups = new ArrayList<>();
    long filled = 0;
    for (Split split : splits) {
      long weight = split.bytes + openingBytes;
      if (groups.isEmpty() || split.location.isEmpty() || filled + weight / 2 > target) {
        groups.add(new ArrayList<>());
        filled = 0;
      }
      groups.get(groups.size() - 1).add(split);
      filled += weight;
    }
    return groups;
  }
}
