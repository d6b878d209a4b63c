package io.rowferry.crunch;

import io.rowferry.internal.Locations;
import io.rowferry.internal.hadoop.JobKeys;
import io.rowferry.mapreduce.RowferryOutputFormat;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.UUID;
import org.apache.crunch.SourceTarget;
import org.apache.crunch.io.SequentialFileNamingScheme;
import org.apache.crunch.io.impl.FileTargetImpl;
import org.apache.crunch.types.Converter;
import org.apache.crunch.types.PType;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;

/** Writes Maps, JSON strings, or objects of a Writable or Avro class to a folder or a store. */
public class RowferryTarget extends FileTargetImpl {
  private final boolean isStore;

  public RowferryTarget(String location) {
    this(location, Collections.emptyMap());
  }

  /** Crunch tells targets apart by their paths, so a store gets one that is never made. */
  public RowferryTarget(String location, Map<String, String> options) {
    super(new Path(Locations.isStore(location) ? "rowferry-" + UUID.randomUUID() : location),
        Format.class, SequentialFileNamingScheme.getInstance());
    isStore = Locations.isStore(location);
    if (isStore) {
      outputConf(JobKeys.DESTINATION, location);
    }
    Rows.putOptions(options, JobKeys.WRITE, this::outputConf);
  }

  @Override
  public Converter<?, ?, ?, ?> getConverter(PType<?> type) {
    return new ToMaps();
  }

  @Override
  public <T> SourceTarget<T> asSourceTarget(PType<T> type) {
    return null;
  }

  @Override
  public boolean handleExisting(WriteMode mode, long sourcesChanged, Configuration job) {
    if (isStore && mode == WriteMode.OVERWRITE) {
      throw new IllegalArgumentException(
          "tasks cannot overwrite a store; delete it before the job");
    }
    return !isStore && super.handleExisting(mode, sourcesChanged, job);
  }

  @Override
  public void handleOutputs(Configuration job, Path work, int output) throws IOException {
    if (!isStore) {
      super.handleOutputs(job, work, output);
    }
  }

  /** Crunch would drop the extension. */
  @Override
  protected Path getDestFile(Configuration job, Path file, Path folder, boolean isOfMapper)
      throws IOException {
    return super.getDestFile(job, file, folder, isOfMapper)
        .suffix(file.getName().substring(file.getName().indexOf('.')));
  }

  /** Crunch gives it a working folder, also for a store. */
  private static final class Format extends FileOutputFormat<Object, Object> {
    private final RowferryOutputFormat own = new RowferryOutputFormat();

    @Override
    public void checkOutputSpecs(JobContext job) throws IOException {
      own.checkOutputSpecs(job);
    }

    @Override
    public RecordWriter<Object, Object> getRecordWriter(TaskAttemptContext task)
        throws IOException {
      return own.getRecordWriter(task);
    }
  }

  private static final class ToMaps implements Converter<Object, Object, Object, Iterable<Object>> {
    private static final long serialVersionUID = 1L;

    @Override
    public Object convertInput(Object key, Object value) {
      return value;
    }

    @Override
    public Iterable<Object> convertIterableInput(Object key, Iterable<Object> values) {
      return values;
    }

    @Override
    public Object outputKey(Object object) {
      return null;
    }

    @Override
    public Object outputValue(Object object) {
      return Rows.toMap(object);
    }

    @Override
    public Class<Object> getKeyClass() {
      return Object.class;
    }

    @Override
    public Class<Object> getValueClass() {
      return Object.class;
    }

    @Override
    public boolean applyPTypeTransforms() {
      return false;
    }
  }
}
