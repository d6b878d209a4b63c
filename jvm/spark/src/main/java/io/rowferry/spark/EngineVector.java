package io.rowferry.spark;

import io.rowferry.internal.Field;
import io.rowferry.internal.Values;
import io.rowferry.internal.Vector;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarArray;
import org.apache.spark.sql.vectorized.ColumnarMap;
import org.apache.spark.unsafe.types.UTF8String;

/** Shows Spark a vector of the engine, without a copy. */
final class EngineVector extends ColumnVector {
  private static final int MOST_DIGITS_IN_LONG = 18;

  private final Vector vector;
  private final boolean isText;
  private final boolean isTimestamp;
  private final EngineVector[] children;

  EngineVector(Vector vector) {
    super(SparkTypes.of(vector.field));
    this.vector = vector;
    isText = vector.field.kind == Field.Kind.STRING;
    isTimestamp =
        vector.field.kind == Field.Kind.TIMESTAMP || vector.field.kind == Field.Kind.INSTANT;
    children = vector.children().stream().map(EngineVector::new).toArray(EngineVector[] ::new);
  }

  /** The reader owns the memory. */
  @Override
  public void close() {}

  @Override
  public boolean hasNull() {
    return numNulls() > 0;
  }

  @Override
  public int numNulls() {
    int nulls = 0;
    for (int row = 0; vector.mayHaveNulls() && row < vector.length(); row++) {
      nulls += vector.isNull(row) ? 1 : 0;
    }
    return nulls;
  }

  @Override
  public boolean isNullAt(int row) {
    return vector.isNull(row);
  }

  @Override
  public boolean getBoolean(int row) {
    return vector.getBoolean(row);
  }

  @Override
  public byte getByte(int row) {
    return (byte) vector.getLong(row);
  }

  @Override
  public short getShort(int row) {
    return (short) vector.getLong(row);
  }

  @Override
  public int getInt(int row) {
    return vector.field.kind == Field.Kind.DATE ? vector.getDays(row) : (int) vector.getLong(row);
  }

  @Override
  public long getLong(int row) {
    return isTimestamp ? Values.micros(vector, row) : vector.getLong(row);
  }

  @Override
  public float getFloat(int row) {
    return vector.getFloat(row);
  }

  @Override
  public double getDouble(int row) {
    return vector.getDouble(row);
  }

  @Override
  public Decimal getDecimal(int row, int precision, int scale) {
    if (vector.isNull(row)) {
      return null;
    }
    return precision <= MOST_DIGITS_IN_LONG
        ? Decimal.createUnsafe(vector.getLong(row), precision, scale)
        : Decimal.apply(vector.getDecimal(row), precision, scale);
  }

  @Override
  public UTF8String getUTF8String(int row) {
    if (vector.isNull(row)) {
      return null;
    }
    return isText ? UTF8String.fromAddress(null, vector.address(row), vector.size(row))
                  : UTF8String.fromString(Values.text(Values.leaf(vector, row)));
  }

  @Override
  public byte[] getBinary(int row) {
    return vector.isNull(row) ? null : vector.getBytes(row);
  }

  @Override
  public ColumnarArray getArray(int row) {
    return vector.isNull(row) ? null
                              : new ColumnarArray(children[0], vector.start(row), vector.size(row));
  }

  @Override
  public ColumnarMap getMap(int row) {
    return vector.isNull(row)
        ? null
        : new ColumnarMap(children[0], children[1], vector.start(row), vector.size(row));
  }

  @Override
  public ColumnVector getChild(int ordinal) {
    return children[ordinal];
  }
}
