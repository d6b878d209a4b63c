package io.rowferry;

import java.io.IOException;

/** A failure of the engine. Its message names the place, the cause and often a remedy. */
public final class RowferryException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String kind;
  private final boolean isNoTable;

  public RowferryException(String kind, String message) {
    this(kind, message, false);
  }

  public RowferryException(String kind, String message, boolean isNoTable) {
    super(message);
    this.kind = kind;
    this.isNoTable = isNoTable;
  }

  /** Whether the source is an empty folder, or a table or index that does not exist. */
  public boolean isNoTable() {
    return isNoTable;
  }

  /** One of "usage", "data", "io" and "cancelled". */
  public String kind() {
    return kind;
  }
}
