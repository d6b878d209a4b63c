package io.rowferry.crunch;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import io.rowferry.internal.Options;
import io.rowferry.internal.hadoop.Writables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.avro.generic.IndexedRecord;
import org.apache.hadoop.io.MapWritable;

/** Between rows and a pipeline's objects: maps, JSON strings, or classes that Jackson can map. */
final class Rows {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .setVisibility(PropertyAccessor.FIELD, JsonAutoDetect.Visibility.ANY)
          .addMixIn(IndexedRecord.class, AvroRecord.class)
          .registerModule(
              new SimpleModule().addSerializer(CharSequence.class, ToStringSerializer.instance));

  @JsonIgnoreProperties({"schema", "specificData"})
  private interface AvroRecord {}

  private Rows() {}

  static <T> T toObject(MapWritable row, Class<T> type) {
    Map<String, Object> plain = Writables.plainMap(row);
    try {
      return type == Map.class   ? type.cast(plain)
          : type == String.class ? type.cast(JSON.writeValueAsString(plain))
                                 : JSON.convertValue(plain, type);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Map<?, ?> toMap(Object object) {
    try {
      return object instanceof Map
          ? (Map < ?,
                ? >) object
                : object instanceof String ? JSON.readValue((String) object, Map.class)
                                           : JSON.convertValue(object, Map.class);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static void putOptions(
      Map<String, String> options, String prefix, BiConsumer<String, String> job) {
    options.forEach(
        (key, value) -> job.accept(Options.isForeignKey(key) ? key : prefix + key, value));
  }
}
