package io.rowferry.pig;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.internal.Locations;
import io.rowferry.internal.hadoop.JobKeys;
import io.rowferry.mapreduce.RowferryOutputFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.StoreFunc;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;
import org.joda.time.DateTime;

/** Stores a relation in a folder or a store. Arguments are options, as 'to=xlsx'. */
public class RowferryStorer extends StoreFunc {
  private static final String SCHEMA = "schema";

  private final String[] arguments;
  private String signature;
  private RecordWriter<Object, Object> records;
  private ResourceSchema schema;

  public RowferryStorer() {
    this(new String[0]);
  }

  public RowferryStorer(String... arguments) {
    this.arguments = arguments.clone();
  }

  @Override
  public String relToAbsPathForStoreLocation(String location, Path folder) throws IOException {
    return Locations.isStore(location) ? location
                                       : super.relToAbsPathForStoreLocation(location, folder);
  }

  @Override
  public void setStoreLocation(String location, Job job) {
    job.getConfiguration().set(JobKeys.DESTINATION, location);
    job.getConfiguration().set(JobKeys.OUTPUT_NAME, String.valueOf(signature));
    if (!Locations.isStore(location)) {
      job.getConfiguration().set(JobKeys.OUTPUT_FOLDER, location);
    }
    Arguments.apply(arguments, JobKeys.WRITE, job.getConfiguration());
  }

  @Override
  public OutputFormat<?, ?> getOutputFormat() {
    return new RowferryOutputFormat();
  }

  @Override
  public void setStoreFuncUDFContextSignature(String given) {
    signature = given;
  }

  @Override
  public void checkSchema(ResourceSchema given) {
    shared().put(SCHEMA, given);
  }

  @Override
  @SuppressWarnings({"rawtypes", "unchecked"})
  public void prepareToWrite(RecordWriter writer) {
    records = writer;
    schema = (ResourceSchema) shared().get(SCHEMA);
  }

  @Override
  public void putNext(Tuple row) throws IOException {
    try {
      records.write(null, plain(row, schema));
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new IOException(interrupt);
    }
  }

  @Override
  public void cleanupOnFailure(String location, Job job) throws IOException {
    if (!Locations.isStore(location)) {
      super.cleanupOnFailure(location, job);
    }
  }

  private Properties shared() {
    return UDFContext.getUDFContext().getUDFProperties(getClass(), new String[] {signature});
  }

  /** A field without a declared type is a bytearray, so those are text if they can be. */
  private static Object plain(Object value, ResourceSchema schema) {
    ResourceFieldSchema[] fields = schema == null ? new ResourceFieldSchema[0] : schema.getFields();
    ResourceSchema inner = fields.length == 0 ? null : fields[0].getSchema();
    Map<String, Object> named = new LinkedHashMap<>();
    if (value instanceof Tuple) {
      for (Object each : ((Tuple) value).getAll()) {
        ResourceFieldSchema field =
            named.size() < fields.length ? fields[named.size()] : new ResourceFieldSchema();
        String name = field.getName() == null ? "f" + named.size() : field.getName();
        String last = name.substring(name.lastIndexOf(':') + 1);
        named.put(named.containsKey(last) ? name : last, plain(each, field.getSchema()));
      }
      return named;
    } else if (value instanceof DataBag) {
      List<Object> items = new ArrayList<>();
      for (Tuple tuple : (DataBag) value) {
        Map<?, ?> item = (Map<?, ?>) plain(tuple, inner);
        items.add(item.size() == 1 ? item.values().iterator().next() : item);
      }
      return items;
    } else if (value instanceof Map) {
      ((Map<?, ?>) value).forEach((key, each) -> named.put(key.toString(), plain(each, inner)));
      return named;
    } else if (value instanceof DataByteArray) {
      try {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(((DataByteArray) value).get())).toString();
      } catch (CharacterCodingException isNoText) {
        return ((DataByteArray) value).get();
      }
    }
    return value instanceof DateTime ? Instant.ofEpochMilli(((DateTime) value).getMillis()) : value;
  }
}
