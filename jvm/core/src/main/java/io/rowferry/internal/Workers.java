package io.rowferry.internal;

import io.rowferry.RowferryException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.List;
import java.util.UUID;

/** Fits a user's options to processes that work side by side. */
public final class Workers {
  private Workers() {}

  /** Tasks share a container, in which the engine's memory lies outside the heap. */
  public static Options options(Options given, Storage storage) throws IOException {
    Options options = given.withDefault("memory", "256MiB").withDefault("threads", 2);
    if (!options.has("rejects")) {
      return options;
    }
    String folder = Locations.asFolder(options.get("rejects"));
    if (Locations.scheme(folder).isEmpty()) {
      Files.createDirectories(Paths.get(folder));
    } else {
      storage.mount().createFolder(folder);
    }
    return options.with("rejects", folder + UUID.randomUUID() + ".jsonl");
  }

  /** Adds what only this machine has for a store: its configuration, and a token for its login. */
  public static Options delegate(String location, Options options, Storage storage)
      throws IOException {
    if (!Locations.isStore(location) || options.has("hbase-delegation")) {
      return options;
    }
    try (Run run = new Run(location, options.without("rejects"), storage)) {
      run.check(Native.delegate(run.job(), Native.bytes(location)));
      List<String> names = run.results("options/*/name");
      List<String> values = run.results("options/*/value");
      if (names.isEmpty()) {
        return options;
      }
      Options given = options.without("conf")
                          .without("principal")
                          .without("keytab")
                          .without("hbase-token-file");
      for (int i = 0; i < names.size(); i++) {
        given = given.plus(names.get(i), values.get(i));
      }
      return given;
    }
  }

  public static void refuse(Options options, String name, String remedy) throws RowferryException {
    if (options.has(name) && !"false".equalsIgnoreCase(options.get(name))) {
      throw new RowferryException(
          "usage", "the option " + name + " cannot be shared by tasks\n  remedy: " + remedy);
    }
  }
}
