package io.rowferry.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A view of an ArrowArray in the engine's memory. It is valid until the reader's next batch. */
public final class Vector {
  private static final int ARRAY_BYTES = 80;
  private static final int MOST_INLINE_BYTES = 12;

  public final Field field;
  private final char code;
  private final int width;
  private final int offset;
  private final int length;
  private final ByteBuffer validity;
  private final ByteBuffer values;
  private final long[] addresses;
  private final ByteBuffer[] contents;
  private final Vector indices;
  private final List<Vector> children = new ArrayList<>();

  /** A struct's own offset, as {@code inherited}, applies to its children too. */
  Vector(Field field, long address, int inherited) {
    this.field = field;
    ByteBuffer array = Native.view(address, ARRAY_BYTES);
    int shift = inherited;
    if (field.indexFormat == null) {
      indices = null;
    } else {
      Field index = Field.ofFormat(field.name, field.indexFormat, Collections.emptyList());
      indices = new Vector(index, address, inherited);
      array = Native.view(array.getLong(56), ARRAY_BYTES);
      shift = 0;
    }
    code = field.format.charAt(0);
    width = field.width();
    length = Math.toIntExact(array.getLong(0));
    offset = Math.toIntExact(array.getLong(16) + shift);
    long end = array.getLong(16) + length;
    addresses = pointers(array.getLong(40), array.getLong(24));
    boolean hasNulls = addresses.length > 0 && addresses[0] != 0 && array.getLong(8) != 0;
    validity = hasNulls ? Native.view(addresses[0], (end + 7) / 8) : null;
    boolean hasOffsets = "uUzZ+".indexOf(code) >= 0;
    long size = code == 'b' ? (end + 7) / 8 : (hasOffsets ? end + 1 : end) * width;
    values = addresses.length > 1 && length > 0 ? Native.view(addresses[1], size) : null;
    contents = new ByteBuffer[Math.max(0, addresses.length - (code == 'v' ? 3 : 2))];
    for (int i = 0; i < contents.length && length > 0; i++) {
      long used = code == 'v' ? Native.view(addresses[addresses.length - 1] + 8L * i, 8).getLong()
                              : offsetAt((int) end);
      contents[i] = Native.view(addresses[2 + i], used);
    }
    addChildren(pointers(array.getLong(48), array.getLong(32)));
  }

  private void addChildren(long[] arrays) {
    if (field.kind == Field.Kind.MAP) {
      children.addAll(new Vector(Field.struct("", field.children()), arrays[0], 0).children);
      return;
    }
    for (Field child : field.children()) {
      long array = arrays[child.place < 0 ? children.size() : child.place];
      children.add(new Vector(child, array, field.kind == Field.Kind.STRUCT ? offset : 0));
    }
  }

  private static long[] pointers(long address, long count) {
    long[] all = new long[(int) count];
    Native.view(address, 8 * count).asLongBuffer().get(all);
    return all;
  }

  private int at(int row) {
    return offset + (indices == null ? row : (int) indices.getLong(row));
  }

  private static boolean bit(ByteBuffer bits, int index) {
    return (bits.get(index >>> 3) >> (index & 7) & 1) != 0;
  }

  private int offsetAt(int index) {
    return width == 4 ? values.getInt(index << 2) : Math.toIntExact(values.getLong(index << 3));
  }

  public int length() {
    return length;
  }

  public List<Vector> children() {
    return children;
  }

  public boolean mayHaveNulls() {
    return validity != null || indices != null || code == 'n';
  }

  public boolean isNull(int row) {
    return code == 'n' || (indices != null && indices.isNull(row))
        || (validity != null && !bit(validity, at(row)));
  }

  public boolean getBoolean(int row) {
    return bit(values, at(row));
  }

  /** An integer, the digits of a short decimal, or the units of a time, timestamp or duration. */
  public long getLong(int row) {
    int index = at(row);
    switch (width) {
      case 8:
        return values.getLong(index << 3);
      case 16:
      case 32:
        return values.getLong(index * width);
      case 4:
        return code == 'I' ? values.getInt(index << 2) & 0xffffffffL : values.getInt(index << 2);
      case 2:
        return code == 'S' ? values.getChar(index << 1) : values.getShort(index << 1);
      default:
        return code == 'C' ? values.get(index) & 0xff : values.get(index);
    }
  }

  public int getDays(int row) {
    return (int) (width == 4 ? getLong(row) : Math.floorDiv(getLong(row), 86_400_000L));
  }

  public double getDouble(int row) {
    return width == 8 ? values.getDouble(at(row) << 3) : getFloat(row);
  }

  public float getFloat(int row) {
    if (width == 4) {
      return values.getFloat(at(row) << 2);
    }
    int half = (int) getLong(row);
    int moved = (half & 0x8000) << 16 | (half & 0x7fff) << 13;
    boolean isFinite = (half & 0x7c00) != 0x7c00;
    return isFinite ? Float.intBitsToFloat(moved) * 0x1p112f
                    : Float.intBitsToFloat(moved | 0x7f800000);
  }

  public BigDecimal getDecimal(int row) {
    if (code == 'L') {
      return new BigDecimal(Long.toUnsignedString(getLong(row)));
    }
    byte[] bigEndian = new byte[width];
    for (int i = 0, last = (at(row) + 1) * width - 1; i < width; i++) {
      bigEndian[i] = values.get(last - i);
    }
    return new BigDecimal(new BigInteger(bigEndian), field.scale());
  }

  /** Where the items of a list or map begin in its children, or the bytes of a text in theirs. */
  public int start(int row) {
    return width == 0 ? at(row) * field.parameter(0, 0) : offsetAt(at(row));
  }

  /** The count of those items or bytes. */
  public int size(int row) {
    int index = at(row);
    if (code == 'w' || width == 0) {
      return code == 'w' ? width : field.parameter(0, 0);
    }
    return code == 'v' ? values.getInt(index << 4) : offsetAt(index + 1) - offsetAt(index);
  }

  /** Of the bytes of a text or a binary value. */
  public long address(int row) {
    return addresses[bufferOf(row)] + positionOf(row);
  }

  public byte[] getBytes(int row) {
    byte[] bytes = new byte[size(row)];
    int buffer = bufferOf(row);
    ByteBuffer source = buffer == 1 ? values : contents[buffer - 2];
    source.position(positionOf(row));
    source.get(bytes);
    return bytes;
  }

  public String getString(int row) {
    return size(row) == 0 ? "" : new String(getBytes(row), UTF_8);
  }

  private int bufferOf(int row) {
    if (code == 'v') {
      return size(row) <= MOST_INLINE_BYTES ? 1 : 2 + values.getInt((at(row) << 4) + 8);
    }
    return code == 'w' ? 1 : 2;
  }

  private int positionOf(int row) {
    if (code == 'v') {
      int view = at(row) << 4;
      return size(row) <= MOST_INLINE_BYTES ? view + 4 : values.getInt(view + 12);
    }
    return code == 'w' ? at(row) * width : start(row);
  }
}
