package io.rowferry.internal;

import io.rowferry.RowferryException;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes rows that come without a schema, which it takes from the first of them. If a later row
 * does not fit, a store gets a further write with a wider schema; for a file that is an error.
 */
public final class MapWriter implements Closeable {
  private static final int SAMPLE_ROWS = 10_000;

  private final String location;
  private final Options options;
  private final Storage storage;
  private final boolean isStore;
  private final List<Map<String, ?>> sample = new ArrayList<>();
  private final Shape shape = new Shape("");
  private Writer writer;
  private int writes;

  public MapWriter(String location, Options options, Storage storage) {
    this.location = location;
    this.options = options;
    this.storage = storage;
    isStore = Locations.isStore(location);
    for (String pair : options.all("type")) {
      String name = pair.substring(0, Math.max(0, pair.lastIndexOf('=')));
      if (!name.isEmpty() && !name.equals("*")) {
        shape.declare(name);
      }
    }
  }

  /** It keeps the map. */
  public void write(Map<String, ?> row) throws IOException {
    String widened = shape.take(row);
    if (writer != null && widened != null) {
      if (!isStore) {
        throw new RowferryException("data",
            location + ": '" + widened + "' has a value that the first " + SAMPLE_ROWS
                + (" rows gave no column for\n  remedy: give its column a type, with the option "
                    + "type"));
      }
      writer.commit();
      writer = null;
    }
    if (writer != null) {
      writer.addRow(row);
    } else if (sample.add(row) && sample.size() == SAMPLE_ROWS) {
      start();
    }
  }

  /** Has a table with these columns written, should no row have come. */
  public void startIfEmpty(List<String> columns) throws IOException {
    if (writes == 0 && sample.isEmpty()) {
      Map<String, Object> nulls = new LinkedHashMap<>();
      columns.forEach(name -> nulls.put(name, null));
      shape.take(nulls);
      start();
    }
  }

  /** Without rows it writes nothing. */
  public void commit() throws IOException {
    if (!sample.isEmpty()) {
      start();
    }
    if (writer != null) {
      writer.commit();
    }
  }

  @Override
  public void close() {
    if (writer != null) {
      writer.close();
    }
  }

  private void start() throws IOException {
    Options own = writes++ == 0 ? options : options.without("overwrite").withSeedFor(writes);
    writer = Writer.open(
        location, shape.field(!isStore).children(), Workers.options(own, storage), storage);
    for (Map<String, ?> row : sample) {
      writer.addRow(row);
    }
    sample.clear();
  }
}
