package io.rowferry.internal.hadoop;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.internal.Options;
import io.rowferry.internal.Reader;
import io.rowferry.internal.Vector;
import io.rowferry.internal.Workers;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;

/** The cells of one workbook, in rows as HadoopOffice gives them. */
public final class WorkbookCells implements Closeable {
  private static final List<String> COLUMNS =
      Arrays.asList("sheet", "address", "text", "formula", "comment");
  private static final SpreadSheetCellDAO[] EMPTY_ROW = {};

  private final String file;
  private final Reader reader;
  private final int skippedLines;
  private final boolean skipsLinesInAllSheets;
  private final boolean hasHeader;
  private final boolean hasHeaderInLaterSheets;
  private final List<SpreadSheetCellDAO> cells = new ArrayList<>();

  private String sheet;
  private int row;

  /** The next cell, which is null at the end, and its place. */
  private SpreadSheetCellDAO ahead;

  private byte[] sheetBytesAhead;
  private String sheetAhead;
  private int rowAhead;
  private int columnAhead;

  public WorkbookCells(Path path, Configuration job) throws IOException {
    Map<String, String> keys = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    keys.putAll(JobKeys.foreignKeys(job, ""));
    // To the engine these shape a table, which single cells do not have.
    skippedLines = Integer.parseInt(take(keys, "sheet.skiplines.num", "0"));
    skipsLinesInAllSheets = takeFlag(keys, "sheet.skiplines.allsheets");
    hasHeader = takeFlag(keys, "header.read");
    hasHeaderInLaterSheets = takeFlag(keys, "header.skipheaderinallsheets");
    keys.keySet().removeIf(
        key -> key.matches("(?i)hadoopoffice\\.(write|read\\.(header|simple))\\..*"));
    keys.putAll(job.getPropsWithPrefix(JobKeys.READ));
    Options options = JobKeys.options(keys, job)
                          .with("compat", "hadoopoffice")
                          .with("from", "workbook")
                          .with("cells", true)
                          .withItems("columns", COLUMNS);
    file = path.getName();
    reader = Reader.open(HadoopStorage.qualify(path, job),
        Workers.options(options, new HadoopStorage(job)), new HadoopStorage(job));
    try {
      advance();
    } catch (IOException failure) {
      close();
      throw failure;
    }
  }

  /** Null at the end. A row has nulls for absent cells, up to its last one. */
  public SpreadSheetCellDAO[] nextRow() throws IOException {
    while (ahead != null) {
      if (!ahead.getSheetName().equals(sheet)) {
        boolean isFirst = sheet == null;
        row = isFirst || skipsLinesInAllSheets ? skippedLines : 0;
        row += (isFirst ? hasHeader : hasHeaderInLaterSheets) ? 1 : 0;
        sheet = ahead.getSheetName();
      }
      if (rowAhead <= row) {
        advance();
        continue;
      }
      row++;
      cells.clear();
      while (ahead != null && rowAhead == row && ahead.getSheetName().equals(sheet)) {
        while (cells.size() < columnAhead - 1) {
          cells.add(null);
        }
        cells.add(ahead);
        advance();
      }
      return cells.toArray(EMPTY_ROW);
    }
    return null;
  }

  /** Of the last row. */
  public void setKey(Text key) {
    key.set("[" + file + "]" + sheet + "!A" + row);
  }

  public float progress() {
    return reader.progress();
  }

  @Override
  public void close() {
    reader.close();
  }

  private void advance() throws IOException {
    ahead = null;
    if (!reader.nextRow()) {
      return;
    }
    byte[] sheetBytes = reader.vectors().get(0).getBytes(reader.row());
    if (!Arrays.equals(sheetBytes, sheetBytesAhead)) {
      sheetBytesAhead = sheetBytes;
      sheetAhead = text(0);
    }
    byte[] address = reader.vectors().get(1).getBytes(reader.row());
    rowAhead = 0;
    columnAhead = 0;
    for (byte each : address) {
      if (each >= 'A') {
        columnAhead = 26 * columnAhead + each - 'A' + 1;
      } else {
        rowAhead = 10 * rowAhead + each - '0';
      }
    }
    ahead = new SpreadSheetCellDAO(
        text(2), text(4), text(3), new String(address, US_ASCII), sheetAhead);
  }

  private String text(int column) {
    Vector vector = reader.vectors().get(column);
    return vector.isNull(reader.row()) ? "" : vector.getString(reader.row());
  }

  private static String take(Map<String, String> keys, String name, String ifAbsent) {
    String value = keys.remove("hadoopoffice.read." + name);
    return value == null || value.trim().isEmpty() ? ifAbsent
                                                   : value.trim().toLowerCase(Locale.ROOT);
  }

  private static boolean takeFlag(Map<String, String> keys, String name) {
    String value = take(keys, name, "false");
    if (!value.equals("true") && !value.equals("false")) {
      throw new IllegalArgumentException(
          "hadoopoffice.read." + name + " must be true or false, not '" + value + "'");
    }
    return value.equals("true");
  }
}
