package io.rowferry.spark;

import io.rowferry.internal.Field;
import io.rowferry.internal.Field.Kind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;

/** Between the engine's types and Spark's. What Spark lacks is text. */
final class SparkTypes {
  private static final int MOST_DIGITS = 38;
  private static final Map<Kind, DataType> PLAIN = new EnumMap<>(Kind.class);

  static {
    PLAIN.put(Kind.BOOL, DataTypes.BooleanType);
    PLAIN.put(Kind.INT8, DataTypes.ByteType);
    PLAIN.put(Kind.INT16, DataTypes.ShortType);
    PLAIN.put(Kind.INT32, DataTypes.IntegerType);
    PLAIN.put(Kind.INT64, DataTypes.LongType);
    PLAIN.put(Kind.FLOAT32, DataTypes.FloatType);
    PLAIN.put(Kind.FLOAT64, DataTypes.DoubleType);
    PLAIN.put(Kind.BINARY, DataTypes.BinaryType);
    PLAIN.put(Kind.DATE, DataTypes.DateType);
    PLAIN.put(Kind.TIMESTAMP, DataTypes.TimestampNTZType);
    PLAIN.put(Kind.INSTANT, DataTypes.TimestampType);
  }

  private SparkTypes() {}

  static StructType schema(List<Field> fields) {
    return new StructType(fields.stream()
            .map(field -> DataTypes.createStructField(field.name, of(field), true))
            .toArray(StructField[] ::new));
  }

  static DataType of(Field field) {
    List<Field> children = field.children();
    switch (field.kind) {
      case DECIMAL:
        boolean fits = field.precision() <= MOST_DIGITS && field.scale() >= 0
            && field.scale() <= field.precision();
        return fits ? DataTypes.createDecimalType(field.precision(), field.scale())
                    : DataTypes.StringType;
      case LIST:
        return DataTypes.createArrayType(of(children.get(0)));
      case MAP:
        return DataTypes.createMapType(of(children.get(0)), of(children.get(1)));
      case STRUCT:
        return schema(children);
      default:
        return PLAIN.getOrDefault(field.kind, DataTypes.StringType);
    }
  }

  /** Whether they are laid out alike, whatever may be null. */
  static boolean isSame(DataType read, DataType wanted) {
    return field("", read).spelling().equalsIgnoreCase(field("", wanted).spelling());
  }

  static List<Field> fields(StructType schema) {
    List<Field> fields = new ArrayList<>();
    for (StructField each : schema.fields()) {
      fields.add(field(each.name(), each.dataType()));
    }
    return fields;
  }

  private static Field field(String name, DataType type) {
    if (type instanceof StringType || type instanceof VarcharType || type instanceof CharType) {
      return Field.of(name, Kind.STRING);
    } else if (type instanceof NullType) {
      return Field.of(name, Kind.NULL);
    } else if (type instanceof DayTimeIntervalType) {
      return Field.of(name, Kind.DURATION);
    } else if (type instanceof DecimalType) {
      return Field.decimal(name, ((DecimalType) type).precision(), ((DecimalType) type).scale());
    } else if (type instanceof ArrayType) {
      return Field.list(name, field(name, ((ArrayType) type).elementType()));
    } else if (type instanceof MapType) {
      return Field.map(
          name, field(name, ((MapType) type).keyType()), field(name, ((MapType) type).valueType()));
    } else if (type instanceof StructType) {
      return Field.struct(name, fields((StructType) type));
    }
    for (Map.Entry<Kind, DataType> each : PLAIN.entrySet()) {
      if (each.getValue().typeName().equals(type.typeName())) {
        return Field.of(name, each.getKey());
      }
    }
    throw Field.unsupported(name, type.simpleString());
  }
}
