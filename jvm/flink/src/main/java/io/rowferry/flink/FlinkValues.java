package io.rowferry.flink;

import io.rowferry.internal.Field;
import io.rowferry.internal.Field.Kind;
import io.rowferry.internal.Values;
import io.rowferry.internal.Vector;
import java.lang.reflect.Array;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.types.Row;

/** Between the engine's types and values and Flink's. */
final class FlinkValues {
  private FlinkValues() {}

  static Field field(String name, LogicalType type) {
    List<LogicalType> children = type.getChildren();
    switch (type.getTypeRoot()) {
      case BOOLEAN:
        return Field.of(name, Kind.BOOL);
      case TINYINT:
        return Field.of(name, Kind.INT8);
      case SMALLINT:
        return Field.of(name, Kind.INT16);
      case INTEGER:
        return Field.of(name, Kind.INT32);
      case BIGINT:
        return Field.of(name, Kind.INT64);
      case FLOAT:
        return Field.of(name, Kind.FLOAT32);
      case DOUBLE:
        return Field.of(name, Kind.FLOAT64);
      case DECIMAL:
        return Field.decimal(
            name, ((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
      case CHAR:
      case VARCHAR:
        return Field.of(name, Kind.STRING);
      case BINARY:
      case VARBINARY:
        return Field.of(name, Kind.BINARY);
      case DATE:
        return Field.of(name, Kind.DATE);
      case TIME_WITHOUT_TIME_ZONE:
        return Field.of(name, Kind.TIME).withUnit('m');
      case TIMESTAMP_WITHOUT_TIME_ZONE:
        return Field.of(name, Kind.TIMESTAMP).withUnit(unit(type));
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        return Field.of(name, Kind.INSTANT).withUnit(unit(type));
      case ARRAY:
        return Field.list(name, field(name, children.get(0)));
      case MAP:
        return Field.map(name, field(name, children.get(0)), field(name, children.get(1)));
      case ROW:
        List<Field> fields = new ArrayList<>();
        ((RowType) type)
            .getFields()
            .forEach(each -> fields.add(field(each.getName(), each.getType())));
        return Field.struct(name, fields);
      default:
        throw Field.unsupported(name, type);
    }
  }

  private static char unit(LogicalType type) {
    int digits = LogicalTypeChecks.getPrecision(type);
    return digits > 6 ? 'n' : digits > 3 ? 'u' : 'm';
  }

  static GenericRowData row(List<Vector> vectors, int count, int row) {
    GenericRowData values = new GenericRowData(count);
    for (int i = 0; i < count; i++) {
      values.setField(i, read(vectors.get(i), row));
    }
    return values;
  }

  private static Object read(Vector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    List<Vector> children = vector.children();
    switch (vector.field.kind) {
      case STRING:
        return StringData.fromBytes(vector.getBytes(row));
      case DECIMAL:
        return DecimalData.fromBigDecimal(
            vector.getDecimal(row), vector.field.precision(), vector.field.scale());
      case DATE:
        return vector.getDays(row);
      case TIME:
        return (int) vector.getLong(row);
      case TIMESTAMP:
        return TimestampData.fromLocalDateTime((LocalDateTime) Values.leaf(vector, row));
      case INSTANT:
        return TimestampData.fromInstant((Instant) Values.leaf(vector, row));
      case LIST:
        Object[] items = new Object[vector.size(row)];
        for (int i = 0; i < items.length; i++) {
          items[i] = read(children.get(0), vector.start(row) + i);
        }
        return new GenericArrayData(items);
      case MAP:
        Map<Object, Object> entries = new LinkedHashMap<>();
        for (int i = vector.start(row), end = i + vector.size(row); i < end; i++) {
          entries.put(read(children.get(0), i), read(children.get(1), i));
        }
        return new GenericMapData(entries);
      case STRUCT:
        return row(children, children.size(), row);
      default:
        return Values.leaf(vector, row);
    }
  }

  /** Makes one of Flink's external objects what {@link Values#add} takes. */
  static Object plain(Object value) {
    List<Object> parts = new ArrayList<>();
    if (value instanceof Row) {
      for (int i = 0; i < ((Row) value).getArity(); i++) {
        parts.add(plain(((Row) value).getField(i)));
      }
      return parts;
    } else if (value != null && value.getClass().isArray() && !(value instanceof byte[])) {
      for (int i = 0; i < Array.getLength(value); i++) {
        parts.add(plain(Array.get(value, i)));
      }
      return parts;
    } else if (value instanceof Map) {
      Map<Object, Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) value).forEach((key, each) -> entries.put(plain(key), plain(each)));
      return entries;
    }
    return value;
  }
}
