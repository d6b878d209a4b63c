package io.rowferry.crunch;

import io.rowferry.internal.hadoop.JobKeys;
import io.rowferry.internal.hadoop.Writables;
import io.rowferry.mapreduce.RowferryInputFormat;
import java.util.Collections;
import java.util.Map;
import org.apache.crunch.MapFn;
import org.apache.crunch.Source;
import org.apache.crunch.io.CrunchInputs;
import org.apache.crunch.io.FormatBundle;
import org.apache.crunch.types.Converter;
import org.apache.crunch.types.PType;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.mapreduce.Job;

/** Reads any location as Maps, JSON strings, or objects of a Writable or Avro class. */
public class RowferrySource<T> implements Source<T> {
  /** Planning would cost a pass. This keeps Crunch from taking the source for empty. */
  private static final long ASSUMED_BYTES = 1L << 30;

  private final FormatBundle<RowferryInputFormat> format =
      FormatBundle.forInput(RowferryInputFormat.class);
  private final PType<T> type;

  public RowferrySource(String location, Class<T> type) {
    this(location, type, Collections.emptyMap());
  }

  public RowferrySource(String location, Class<T> type, Map<String, String> options) {
    format.set(JobKeys.SOURCE, location);
    Rows.putOptions(options, JobKeys.READ, format::set);
    this.type = org.apache.crunch.types.writable.Writables.derived(type, new FromRow<>(type),
        new ToRow<>(), org.apache.crunch.types.writable.Writables.writables(MapWritable.class));
  }

  @Override
  public Source<T> inputConf(String key, String value) {
    format.set(key, value);
    return this;
  }

  @Override
  public Source<T> fileSystem(FileSystem files) {
    format.setFileSystem(files);
    return this;
  }

  @Override
  public FileSystem getFileSystem() {
    return format.getFileSystem();
  }

  @Override
  public PType<T> getType() {
    return type;
  }

  @Override
  public Converter<?, ?, ?, ?> getConverter() {
    return type.getConverter();
  }

  @Override
  public void configureSource(Job job, int input) {
    if (input == -1) {
      job.setInputFormatClass(format.getFormatClass());
      format.configure(job.getConfiguration());
    } else {
      CrunchInputs.addInputPath(job, new Path("/rowferry"), format, input);
    }
  }

  @Override
  public long getSize(Configuration unused) {
    return ASSUMED_BYTES;
  }

  @Override
  public long getLastModifiedAt(Configuration unused) {
    return -1;
  }

  private static final class FromRow<T> extends MapFn<MapWritable, T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;

    FromRow(Class<T> type) {
      this.type = type;
    }

    @Override
    public T map(MapWritable row) {
      return Rows.toObject(row, type);
    }
  }

  private static final class ToRow<T> extends MapFn<T, MapWritable> {
    private static final long serialVersionUID = 1L;

    @Override
    public MapWritable map(T object) {
      return (MapWritable) Writables.of(Rows.toMap(object));
    }
  }
}
