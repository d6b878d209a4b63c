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

  /** The options, with {@link #access} in place of this machine's files. */
  public static Options delegate(String location, Options options, Storage storage)
      throws IOException {
    return withAccess(options, access(location, options, storage));
  }

  /** What only this machine has for a store: its configuration, and a token for its login. */
  public static Options access(String location, Options options, Storage storage)
      throws IOException {
    Options access = Options.NONE;
    if (!Locations.isStore(location) || options.has("hbase-token")) {
      return access;
    }
    try (Run run = new Run(location, options.without("rejects"), storage)) {
      run.check(Native.delegate(run.job(), Native.bytes(location)));
      List<String> names = run.results("options/*/name");
      List<String> values = run.results("options/*/value");
      for (int i = 0; i < names.size(); i++) {
        access = access.plus(names.get(i), values.get(i));
      }
    }
    return access;
  }

  public static Options withAccess(Options options, Options access) {
    if (access.entries().isEmpty()) {
      return options;
    }
    Options shared = options.without("conf").without("principal").without("keytab");
    return shared.without("hbase-credentials").plus(access);
  }

  public static void refuse(Options options, String name, String remedy) throws RowferryException {
    if (options.has(name) && !"false".equalsIgnoreCase(options.get(name))) {
      throw new RowferryException(
          "usage", "the option " + name + " cannot be shared by tasks\n  remedy: " + remedy);
    }
  }
}
