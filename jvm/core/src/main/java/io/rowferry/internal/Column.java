package io.rowferry.internal;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Gathers the values of one field on the heap, in Arrow's layout. */
public final class Column {
  private static final int NULLABLE = 2;

  /** A tree in the form that arrow_export.h describes. */
  static final class Flattened {
    private final List<byte[]> arrays = new ArrayList<>();
    private final List<Integer> numbers = new ArrayList<>();

    byte[][] arrays() {
      return arrays.toArray(new byte[0][]);
    }

    int[] numbers() {
      return numbers.stream().mapToInt(Integer::intValue).toArray();
    }

    private void addField(String format, String name, int flags, int children) {
      Collections.addAll(arrays, Native.bytes(format), Native.bytes(name));
      Collections.addAll(numbers, flags, children);
    }

    private void addBuffer(byte[] bytes, int size) {
      arrays.add(bytes);
      numbers.add(size);
    }
  }

  public final Field field;
  private final List<Column> children = new ArrayList<>();
  private final int width;
  private final boolean hasBytes;
  private final boolean hasOffsets;
  private byte[] validity = new byte[8];
  private ByteBuffer values = grown(ByteBuffer.allocate(0), 64);
  private ByteBuffer bytes = grown(ByteBuffer.allocate(0), 0);
  private int length;
  private int nulls;

  Column(Field field) {
    this.field = field;
    field.children().forEach(child -> children.add(new Column(child)));
    width = field.width();
    hasBytes = field.kind == Field.Kind.STRING || field.kind == Field.Kind.BINARY;
    hasOffsets = hasBytes || field.kind == Field.Kind.LIST || field.kind == Field.Kind.MAP;
    clear();
  }

  /** Of a list, its items; of a map, its keys and values; of a struct, its fields. */
  public List<Column> children() {
    return children;
  }

  public void addNull() {
    if (hasOffsets) {
      addOffset();
    } else if (field.kind == Field.Kind.BOOL) {
      setBit(false);
    } else {
      values = grown(values, width);
      for (int i = 0; i < width; i++) {
        values.put((byte) 0);
      }
      children.forEach(Column::addNull);
    }
    nulls++;
    end(false);
  }

  public void addBoolean(boolean value) {
    setBit(value);
    end(true);
  }

  public void addLong(long value) {
    values = grown(values, 8);
    values.putLong(values.position(), value);
    values.position(values.position() + width);
    end(true);
  }

  public void addDouble(double value) {
    addLong(
        width == 8 ? Double.doubleToRawLongBits(value) : Float.floatToRawIntBits((float) value));
  }

  public void addDecimal(BigDecimal value) {
    BigDecimal scaled = value.scale() > field.scale() ? value.stripTrailingZeros() : value;
    if (scaled.scale() > field.scale()
        || (scaled = scaled.setScale(field.scale())).precision() > field.precision()) {
      throw new IllegalArgumentException(
          "column '" + field.name + "': " + value + " does not fit " + field.spelling());
    }
    byte[] bigEndian = scaled.unscaledValue().toByteArray();
    values = grown(values, width);
    for (int i = 1; i <= width; i++) {
      values.put(
          i <= bigEndian.length ? bigEndian[bigEndian.length - i] : (byte) (bigEndian[0] >> 7));
    }
    end(true);
  }

  public void addBytes(byte[] value) {
    bytes = grown(bytes, value.length).put(value);
    addOffset();
    end(true);
  }

  /** Ends a list, map or struct, whose content was added to the children. */
  public void endNested() {
    if (hasOffsets) {
      addOffset();
    }
    end(true);
  }

  int length() {
    return length;
  }

  long byteSize() {
    long size = (long) values.position() + bytes.position();
    for (Column child : children) {
      size += child.byteSize();
    }
    return size;
  }

  void clear() {
    length = 0;
    nulls = 0;
    values.clear();
    bytes.clear();
    if (hasOffsets) {
      values.putInt(0);
    }
    children.forEach(Column::clear);
  }

  void flattenSchema(Flattened out, boolean isNullable) {
    boolean isMap = field.kind == Field.Kind.MAP;
    out.addField(field.format, field.name, isNullable ? NULLABLE : 0, isMap ? 1 : children.size());
    if (isMap) {
      out.addField("+s", "entries", 0, 2);
    }
    for (Column child : children) {
      child.flattenSchema(out, !(isMap && child == children.get(0)));
    }
  }

  void flattenValues(Flattened out) {
    boolean isMap = field.kind == Field.Kind.MAP;
    int buffers = field.kind == Field.Kind.NULL ? 0
        : field.kind == Field.Kind.STRUCT       ? 1
        : hasBytes                              ? 3
                                                : 2;
    Collections.addAll(out.numbers, length, nulls, isMap ? 1 : children.size(), buffers);
    byte[][] arrays = {validity, values.array(), bytes.array()};
    int[] sizes = {(length + 7) / 8, values.position(), bytes.position()};
    for (int i = 0; i < buffers; i++) {
      out.addBuffer(arrays[i], sizes[i]);
    }
    if (isMap) {
      Collections.addAll(out.numbers, children.get(0).length, 0, 2, 1);
      out.addBuffer(validity, 0);
    }
    children.forEach(child -> child.flattenValues(out));
  }

  private void addOffset() {
    values = grown(values, 4).putInt(hasBytes ? bytes.position() : children.get(0).length);
  }

  private void setBit(boolean value) {
    if (length % 8 == 0) {
      values = grown(values, 1).put((byte) 0);
    }
    values.array()[length >>> 3] |= (byte) (value ? 1 << (length & 7) : 0);
  }

  private void end(boolean isValid) {
    int index = length >>> 3;
    if (length % 8 == 0) {
      validity = index < validity.length ? validity : Arrays.copyOf(validity, 2 * index);
      validity[index] = 0;
    }
    validity[index] |= (byte) (isValid ? 1 << (length & 7) : 0);
    length++;
  }

  private static ByteBuffer grown(ByteBuffer buffer, int more) {
    if (buffer.remaining() >= more) {
      return buffer;
    }
    int size = Math.max(2 * buffer.capacity(), Math.addExact(buffer.position(), more));
    ByteBuffer larger = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN);
    return larger.put(buffer.array(), 0, buffer.position());
  }
}
