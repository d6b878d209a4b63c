package io.rowferry;

import java.io.IOException;

/** A failure of the engine. Its message names the place, the cause and often a remedy. */
public final class RowferryException extends IOException {
  private static final long serialVersionUID = 1L;

  private final String kind;

  public RowferryException(String kind, String message) {
    super(message);
    this.kind = kind;
  }

  /** One of "usage", "data", "io" and "cancelled". */
  public String kind() {
    return kind;
  }
}
