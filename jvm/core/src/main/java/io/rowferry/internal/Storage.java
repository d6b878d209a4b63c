package io.rowferry.internal;

import java.io.IOException;
import java.io.Serializable;

/** The file systems of the host. Local paths pass it by: the engine reads those faster. */
public interface Storage extends Serializable {
  /** Serves one run, from any thread, as the user who calls this. */
  Mount mount() throws IOException;
}
