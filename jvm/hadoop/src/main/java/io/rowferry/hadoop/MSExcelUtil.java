package io.rowferry.hadoop;

/** Addresses of cells, under the name that HadoopOffice has for them. */
public final class MSExcelUtil {
  private MSExcelUtil() {}

  /** Both are counted from 0, so (0, 27) is "AB1". */
  public static String getCellAddressA1Format(int row, int column) {
    StringBuilder letters = new StringBuilder();
    for (int rest = column; rest >= 0; rest = rest / 26 - 1) {
      letters.append((char) ('A' + rest % 26));
    }
    return letters.reverse().append(row + 1).toString();
  }
}
