package io.rowferry.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.internal.Field;
import io.rowferry.internal.Values;
import io.rowferry.internal.Vector;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.Date;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** The type mapping of parquet-io-java. */
final class RowValues {
  private RowValues() {}

  static Object get(Vector vector, int row, boolean isInt96) {
    return unwrap(vector.field, Values.get(vector, row, (leaves, at) -> leaf(leaves, at, isInt96)));
  }

  private static Object leaf(Vector vector, int row, boolean isInt96) {
    Object value = Values.leaf(vector, row);
    switch (vector.field.kind) {
      case INT8:
      case INT16:
        return ((Number) value).intValue();
      case BINARY:
        try {
          return UTF_8.newDecoder().decode(ByteBuffer.wrap((byte[]) value)).toString();
        } catch (CharacterCodingException isNoText) {
          return value;
        }
      case DATE:
        return Date.valueOf((LocalDate) value);
      case TIME:
        return vector.field.unitsInSecond() > 1000 ? (Object) vector.getLong(row)
                                                   : (Object) (int) vector.getLong(row);
      case TIMESTAMP:
        LocalDateTime wallClock = (LocalDateTime) value;
        return isInt96 ? instant(wallClock.toInstant(ZoneOffset.UTC), true)
                       : Timestamp.valueOf(wallClock);
      case INSTANT:
        return instant((Instant) value, isInt96);
      default:
        return value;
    }
  }

  private static Timestamp instant(Instant instant, boolean isInt96) {
    return Timestamp.from(isInt96 ? instant.minusNanos(instant.getNano() % 1000) : instant);
  }

  /** A bare repeated group of one field is a list of that field. Its item has the list's name. */
  @SuppressWarnings("unchecked")
  private static Object unwrap(Field field, Object value) {
    List<Field> children = field.children();
    if (value == null || children.isEmpty()) {
      return value;
    }
    if (field.kind == Field.Kind.LIST) {
      Field item = children.get(0);
      boolean isBare = item.kind == Field.Kind.STRUCT && item.children().size() == 1
          && item.name.equals(field.name);
      ((List<Object>) value).replaceAll(each -> unwrap(item, each));
      if (isBare) {
        ((List<Object>) value).replaceAll(each -> ((Map<?, ?>) each).get(item.children().get(0).name));
      }
    } else if (field.kind == Field.Kind.MAP) {
      ((Map<Object, Object>) value).replaceAll((key, each) -> unwrap(children.get(1), each));
    } else {
      children.forEach(child
          -> ((Map<String, Object>) value)
              .computeIfPresent(child.name, (name, each) -> unwrap(child, each)));
    }
    return value;
  }
}
