package io.rowferry.internal.hadoop;

import io.rowferry.RowferryException;
import io.rowferry.internal.Locations;
import io.rowferry.internal.MapWriter;
import io.rowferry.internal.Options;
import io.rowferry.internal.Serialized;
import io.rowferry.internal.Workers;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.TaskID;
import org.apache.hadoop.security.Credentials;

/**
 * One task's rows. A file waits in the task's folder for Hadoop's own commit. In an index, rows
 * without a key get ids from the task's name, so a second attempt replaces those of the first.
 */
public final class MapOutput implements RecordWriter<Object, Object> {
  private final MapWriter writer;
  private final boolean takesDocuments;

  /** Gives the path of a task's file with an extension. */
  public interface WorkFile {
    Path named(String extension) throws IOException;
  }

  public MapOutput(Configuration job, Credentials credentials, TaskID task, String name,
      WorkFile file) throws IOException {
    String location = JobKeys.destinationStore(job);
    Options options = options(job);
    takesDocuments = location != null && Locations.isIndex(location);
    if (location == null) {
      Path path = file.named(Locations.extension(options));
      path.getFileSystem(job).mkdirs(path.getParent());
      location = HadoopStorage.qualify(path, job);
      options = options.without("out-file-compression");
    } else if (takesDocuments) {
      String output = name + job.get(JobKeys.OUTPUT_NAME, "");
      options = options.withDefault("out-id-seed", task.getJobID())
                    .withSeedFor(task.getTaskType() + "/" + task.getId() + "/" + output);
    } else if (credentials.getSecretKey(alias(location)) != null) {
      options = Workers.withAccess(
          options, Serialized.object(credentials.getSecretKey(alias(location)), Options.class));
    }
    writer = new MapWriter(location, options, new HadoopStorage(job));
  }

  /** Checks the options where the job is submitted. Gives whether it writes files. */
  public static boolean prepare(Configuration job, Credentials credentials) throws IOException {
    Options options = options(job);
    Workers.refuse(options, "overwrite", "delete the destination before the job");
    Workers.refuse(options, "out-delete-rows", "write files, and load them with rowferry copy");
    for (String name : new String[] {"partition-by", "max-rows-per-file", "append"}) {
      Workers.refuse(options, name, "each task writes one file; MultipleOutputs gives it more");
    }
    String store = JobKeys.destinationStore(job);
    if (store == null && job.get(JobKeys.DESTINATION) != null) {
      String folder = HadoopStorage.qualify(job.get(JobKeys.DESTINATION), job);
      job.set(JobKeys.OUTPUT_FOLDER, HadoopStorage.path(folder).toString());
    } else if (store != null && !Locations.isIndex(store)) {
      // Unlike the configuration, credentials are shown on no page.
      Options access = Workers.access(store, options, new HadoopStorage(job));
      credentials.addSecretKey(alias(store), Serialized.bytes(access));
    }
    return store == null;
  }

  @Override
  public void write(Object key, Object value) throws IOException {
    if (value instanceof Map) {
      writer.write(Writables.plainMap((Map<?, ?>) value));
    } else if (takesDocuments && (value instanceof Text || value instanceof String)) {
      writer.write(Collections.singletonMap("_source", value.toString()));
    } else {
      throw new RowferryException("usage",
          "a row must be a MapWritable or a Map, or for an index a JSON text, but this is "
              + (value == null ? "null" : "a " + value.getClass().getName()));
    }
  }

  @Override
  public void close(Reporter reporter) throws IOException {
    try (MapWriter open = writer) {
      open.commit();
    }
  }

  private static Options options(Configuration job) throws IOException {
    String store = JobKeys.destinationStore(job);
    Options options = JobKeys.options(job, JobKeys.WRITE, store == null ? "" : store);
    return store == null ? options : options.withDefault("out-unordered", true);
  }

  private static Text alias(String store) {
    return new Text("rowferry " + store);
  }
}
