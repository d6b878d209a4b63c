package io.rowferry.internal;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Matches the columns of a declared table to those of its location. */
public final class TableColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ArrayList<Field> columns = new ArrayList<>();
  private final Options options;

  /** They go by name, unless "column-names" lists the location's names for them, in order. */
  public TableColumns(List<Field> declared, Options given) {
    String[] names = given.has("column-names") ? given.get("column-names").split(",", -1) : null;
    if (names != null && names.length != declared.size()) {
      throw new IllegalArgumentException("the option column-names has " + names.length
          + " names, but the table has " + declared.size() + " columns");
    }
    if (given.has("rename") || given.has("columns")) {
      throw new IllegalArgumentException(
          "in place of rename or columns, list the location's names in the option column-names");
    }
    for (Field each : declared) {
      columns.add(names == null ? each : each.named(names[columns.size()].trim()));
    }
    options = given.without("column-names");
  }

  public List<Field> fields() {
    return columns;
  }

  public Options forReading() {
    return options.forReading();
  }

  public Options forWriting() {
    return options.forWriting();
  }
}
