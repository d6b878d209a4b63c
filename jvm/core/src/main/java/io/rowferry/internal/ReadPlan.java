package io.rowferry.internal;

import io.rowferry.RowferryException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A read, divided among workers. It holds nothing of the engine's. */
public final class ReadPlan {
  /** Has workers call {@link #survey} on runs of the tasks, and gives their answers in order. */
  public interface Surveyor {
    List<String> survey(List<Split> tasks, Options options) throws IOException;
  }

  public final Source source;
  public final List<Split> splits;
  public final boolean isOfStore;

  /** Of a whole table whose rows are counted; else -1. */
  public final long rows;

  /**
   * Reads the declared columns as their types, or without any all as they are. Without a surveyor,
   * this process makes the pass over workbooks that finds their types. Declared columns make a
   * table even of an empty folder, as a new one has.
   */
  public static ReadPlan of(List<String> locations, List<Field> declared, Options given,
      Storage storage, Surveyor surveyor) throws IOException {
    try {
      return ofContent(locations, declared, given, storage, surveyor);
    } catch (RowferryException failure) {
      if (declared.isEmpty() || locations.size() > 1 || !failure.isNoTable()
          || Locations.isStore(locations.get(0))) {
        throw failure;
      }
      return new ReadPlan(Field.struct("", declared), given);
    }
  }

  private static ReadPlan ofContent(List<String> locations, List<Field> declared, Options given,
      Storage storage, Surveyor surveyor) throws IOException {
    Options options =
        declared.isEmpty() ? given : given.withItems("columns", Field.names(declared));
    List<Field> types = new ArrayList<>(declared);
    if (declared.stream().anyMatch(Members::hasStruct)) {
      Options look =
          Locations.isIndex(locations.get(0)) ? options.with("leave-open", false) : options;
      List<Field> found =
          new ReadPlan(locations, declared, look, storage, surveyor).source.columns();
      types.replaceAll(column -> Members.widen(column, Members.find(found, column.name)));
    }
    return new ReadPlan(locations, declared, options.withTypes(types), storage, surveyor);
  }

  private ReadPlan(Field emptyTable, Options options) {
    source = new Source("", "", options, emptyTable, emptyTable);
    splits = new ArrayList<>();
    isOfStore = false;
    rows = 0;
  }

  private ReadPlan(List<String> locations, List<Field> declared, Options given, Storage storage,
      Surveyor surveyor) throws IOException {
    if (locations.isEmpty()) {
      throw new RowferryException("usage", "no location to read from is given");
    }
    Workers.refuse(given, "limit", "use the query's own limit");
    String first = locations.get(0);
    isOfStore = Locations.isStore(first);
    Options options = Workers.delegate(first, given, storage);
    Options leading =
        options.has("rejects") ? options.without("rejects").without("max-rejects") : options;
    if (Locations.isIndex(first)) {
      leading = leading.withDefault("leave-open", true);
    }
    try (Run run = new Run(locations, leading, storage)) {
      Callback callback = surveyor == null ? null : new Callback(run, surveyor, leading);
      int code = Native.plan(run.job(), Native.bytes(locations), callback);
      if (callback != null && callback.failure != null) {
        throw new IOException(
            "the workers could not survey the files: " + callback.failure, callback.failure);
      }
      run.check(code);
      Field table = Field.at(Native.schemaAddress(run.job()));
      source = new Source(
          isOfStore ? first : "", run.result("plan"), options, table, Field.struct("", declared));
      splits = weigh(run, run.results("splits/*/split"), run.results("splits/*/location"));
      rows = run.result("rows") == null ? -1 : Long.parseLong(run.result("rows"));
    }
  }

  /** A worker's part in planning. */
  public static String survey(List<Split> tasks, Options options, Storage storage)
      throws IOException {
    List<String> files = tasks.stream().map(task -> task.location).collect(Collectors.toList());
    List<String> texts = tasks.stream().map(task -> task.text).collect(Collectors.toList());
    try (Run run = new Run(files, Workers.options(options, storage), storage)) {
      return run.check(Native.survey(run.job(), Native.bytes(texts))).result("survey");
    }
  }

  private static List<Split> weigh(Run run, List<String> texts, List<String> files)
      throws IOException {
    Map<String, Integer> shares = new HashMap<>();
    files.forEach(file -> shares.merge(file, 1, Integer::sum));
    List<Split> splits = new ArrayList<>(texts.size());
    for (int i = 0; i < texts.size(); i++) {
      String file = files.isEmpty() ? "" : files.get(i);
      splits.add(
          new Split(texts.get(i), file, file.isEmpty() ? 0 : run.sizeOf(file) / shares.get(file)));
    }
    return splits;
  }

  /** The engine calls it by name. */
  private static final class Callback {
    private final Run run;
    private final Surveyor surveyor;
    private final Options options;
    private Exception failure;

    Callback(Run run, Surveyor surveyor, Options options) {
      this.run = run;
      this.surveyor = surveyor;
      this.options = options;
    }

    byte[][] survey(byte[][] tasks, byte[][] files) {
      try {
        return Native.bytes(
            surveyor.survey(weigh(run, Native.texts(tasks), Native.texts(files)), options));
      } catch (Exception caught) {
        failure = caught;
        return null;
      }
    }
  }
}
