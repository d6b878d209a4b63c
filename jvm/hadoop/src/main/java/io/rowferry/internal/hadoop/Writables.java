package io.rowferry.internal.hadoop;

import io.rowferry.hadoop.ColumnName;
import io.rowferry.hadoop.ListWritable;
import io.rowferry.internal.Field;
import io.rowferry.internal.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.ByteWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.DoubleWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.ShortWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.io.VIntWritable;
import org.apache.hadoop.io.VLongWritable;
import org.apache.hadoop.io.Writable;

/** Between Writables and the plain objects of {@link Values}. */
public final class Writables {
  private Writables() {}

  /** What Hadoop has no class for becomes text. */
  public static Writable of(Object value) {
    if (value == null) {
      return NullWritable.get();
    } else if (value instanceof String) {
      return new Text((String) value);
    } else if (value instanceof Long) {
      return new LongWritable((Long) value);
    } else if (value instanceof Double) {
      return new DoubleWritable((Double) value);
    } else if (value instanceof Integer || value instanceof Short || value instanceof Byte) {
      return new IntWritable(((Number) value).intValue());
    } else if (value instanceof Float) {
      return new FloatWritable((Float) value);
    } else if (value instanceof Boolean) {
      return new BooleanWritable((Boolean) value);
    } else if (value instanceof byte[]) {
      return new BytesWritable((byte[]) value);
    } else if (value instanceof List) {
      return new ListWritable(
          ((List<?>) value).stream().map(Writables::of).toArray(Writable[] ::new));
    } else if (value instanceof Map) {
      MapWritable map = new MapWritable();
      ((Map<?, ?>) value).forEach((key, item) -> map.put(new ColumnName(Values.text(key), map.size()), of(item)));
      return map;
    }
    return new Text(Values.text(value));
  }

  /** Copies a value, which may be plain already. */
  public static Object plain(Object value) {
    if (value instanceof Map) {
      return plainMap((Map<?, ?>) value);
    } else if (value instanceof Iterable) {
      List<Object> items = new ArrayList<>();
      ((Iterable<?>) value).forEach(item -> items.add(plain(item)));
      return items;
    } else if (value instanceof ArrayWritable) {
      return plain(Arrays.asList(((ArrayWritable) value).get()));
    } else if (value instanceof CharSequence || value instanceof Text) {
      return value.toString();
    } else if (!(value instanceof Writable)) {
      return value;
    } else if (value instanceof NullWritable) {
      return null;
    } else if (value instanceof LongWritable) {
      return ((LongWritable) value).get();
    } else if (value instanceof DoubleWritable) {
      return ((DoubleWritable) value).get();
    } else if (value instanceof IntWritable) {
      return ((IntWritable) value).get();
    } else if (value instanceof BooleanWritable) {
      return ((BooleanWritable) value).get();
    } else if (value instanceof FloatWritable) {
      return ((FloatWritable) value).get();
    } else if (value instanceof ShortWritable) {
      return ((ShortWritable) value).get();
    } else if (value instanceof ByteWritable) {
      return ((ByteWritable) value).get();
    } else if (value instanceof VIntWritable) {
      return ((VIntWritable) value).get();
    } else if (value instanceof VLongWritable) {
      return ((VLongWritable) value).get();
    } else if (value instanceof BytesWritable) {
      return ((BytesWritable) value).copyBytes();
    }
    throw Field.unsupported("of a row", value.getClass().getName());
  }

  /** Keys that were read keep their order, as do those of a LinkedHashMap. Others go by name. */
  public static Map<String, Object> plainMap(Map<?, ?> map) {
    List<Object> keys = new ArrayList<>(map.keySet());
    if (!(map instanceof LinkedHashMap)) {
      keys.sort(Comparator.comparingInt(ColumnName::placeOf).thenComparing(Object::toString));
    }
    Map<String, Object> copy = new LinkedHashMap<>();
    keys.forEach(key -> copy.put(key.toString(), plain(map.get(key))));
    return copy;
  }
}
