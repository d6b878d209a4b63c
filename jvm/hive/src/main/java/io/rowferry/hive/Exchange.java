package io.rowferry.hive;

import io.rowferry.internal.Serialized;
import io.rowferry.internal.Sink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.io.IOUtils;

/** A private folder through which an INSERT's tasks get its plan and return their receipts. */
final class Exchange {
  private static final String PLAN = "_plan";

  final Path folder;
  private final FileSystem files;

  Exchange(Configuration query, String table) throws IOException {
    String name = "rowferry-" + query.get("hive.query.id") + "-" + table;
    folder = new Path(HiveConf.getVar(query, HiveConf.ConfVars.SCRATCH_DIR), name);
    files = folder.getFileSystem(query);
  }

  void offer(Sink sink) throws IOException {
    remove();
    FileSystem.mkdirs(files, folder, new FsPermission("700"));
    write(PLAN, sink);
  }

  Sink sink() throws IOException {
    return read(new Path(folder, PLAN), Sink.class);
  }

  /** A receipt gets its name only when it is whole. */
  void submit(String task, long attempt, String receipt) throws IOException {
    String name = task + "@" + attempt;
    write("_" + name, receipt);
    if (!files.rename(new Path(folder, "_" + name), new Path(folder, name))) {
      throw new IOException("the task cannot leave its receipt in " + folder);
    }
  }

  /** Of any one finished attempt of each task. */
  List<String> receipts() throws IOException {
    Map<String, Path> byTask = new HashMap<>();
    for (FileStatus file : files.listStatus(folder, path -> !path.getName().startsWith("_"))) {
      byTask.put(file.getPath().getName().split("@")[0], file.getPath());
    }
    List<String> receipts = new ArrayList<>();
    for (Path file : byTask.values()) {
      receipts.add(read(file, String.class));
    }
    return receipts;
  }

  void remove() throws IOException {
    files.delete(folder, true);
  }

  private void write(String name, Serializable object) throws IOException {
    try (OutputStream out = files.create(new Path(folder, name))) {
      out.write(Serialized.bytes(object));
    }
  }

  private <T> T read(Path file, Class<T> type) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (InputStream in = files.open(file)) {
      IOUtils.copyBytes(in, bytes, 1 << 16);
    }
    return Serialized.object(bytes.toByteArray(), type);
  }
}
