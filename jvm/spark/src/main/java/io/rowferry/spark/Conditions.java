package io.rowferry.spark;

import io.rowferry.internal.Field;
import io.rowferry.internal.Values;
import java.sql.Date;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.sources.And;
import org.apache.spark.sql.sources.EqualTo;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.sources.GreaterThan;
import org.apache.spark.sql.sources.GreaterThanOrEqual;
import org.apache.spark.sql.sources.In;
import org.apache.spark.sql.sources.IsNotNull;
import org.apache.spark.sql.sources.IsNull;
import org.apache.spark.sql.sources.LessThan;
import org.apache.spark.sql.sources.LessThanOrEqual;
import org.apache.spark.sql.sources.Not;
import org.apache.spark.sql.sources.Or;
import org.apache.spark.sql.sources.StringStartsWith;

/** Spells Spark's filters for the option "where", if they mean exactly the same there. */
final class Conditions {
  private static final int MOST_ITEMS = 1000;
  private static final int MOST_DEPTH = 50;

  private final List<Field> columns;
  private boolean isExact = true;
  private int depth;

  Conditions(List<Field> columns) {
    this.columns = columns;
  }

  /** Null if the filter must be left to Spark. */
  String of(Filter filter) {
    String condition = spell(filter);
    return isExact && condition.indexOf('\0') < 0 ? condition : null;
  }

  private String spell(Filter filter) {
    if (filter instanceof And) {
      return inner(((And) filter).left()) + " and " + inner(((And) filter).right());
    } else if (filter instanceof Or) {
      return inner(((Or) filter).left()) + " or " + inner(((Or) filter).right());
    } else if (filter instanceof Not) {
      return "not " + inner(((Not) filter).child());
    }
    Field column = filter.references().length == 1 ? find(filter.references()[0]) : null;
    if (column == null) {
      return inexact();
    }
    String name = '"' + column.name.replace("\"", "\"\"") + '"';
    // To Spark, NaN is greater than any number.
    boolean isFloat = column.kind == Field.Kind.FLOAT64;
    if (filter instanceof IsNull || filter instanceof IsNotNull) {
      return name + (filter instanceof IsNull ? " is null" : " is not null");
    } else if (filter instanceof EqualTo) {
      return name + " = " + constant(column, ((EqualTo) filter).value());
    } else if (filter instanceof LessThan) {
      return name + " < " + constant(column, ((LessThan) filter).value());
    } else if (filter instanceof LessThanOrEqual) {
      return name + " <= " + constant(column, ((LessThanOrEqual) filter).value());
    } else if (filter instanceof GreaterThan) {
      return (isFloat ? "not " + name + " <= " : name + " > ")
          + constant(column, ((GreaterThan) filter).value());
    } else if (filter instanceof GreaterThanOrEqual) {
      return (isFloat ? "not " + name + " < " : name + " >= ")
          + constant(column, ((GreaterThanOrEqual) filter).value());
    } else if (filter instanceof In) {
      List<String> items = new ArrayList<>();
      for (Object value : ((In) filter).values()) {
        items.add(constant(column, value));
      }
      return items.isEmpty() || items.size() > MOST_ITEMS
          ? inexact()
          : name + " in (" + String.join(", ", items) + ")";
    } else if (filter instanceof StringStartsWith
        && !((StringStartsWith) filter).value().matches("(?s).*[%_\\\\].*")) {
      return name + " like " + constant(column, ((StringStartsWith) filter).value() + "%");
    }
    return inexact();
  }

  private String inner(Filter filter) {
    String condition = ++depth > MOST_DEPTH ? inexact() : "(" + spell(filter) + ")";
    depth--;
    return condition;
  }

  /** Only a whole column. Spark quotes a name with dots, which otherwise lead into a struct. */
  private Field find(String reference) {
    boolean isQuoted = reference.matches("`([^`]|``)+`");
    String name =
        isQuoted ? reference.substring(1, reference.length() - 1).replace("``", "`") : reference;
    return columns.stream()
        .filter(each
            -> each.name.equals(name) && (isQuoted || !name.contains("."))
                && each.children().isEmpty())
        .findFirst()
        .orElse(null);
  }

  private String constant(Field column, Object value) {
    if (value == null || column.isNarrowerThanKind()) {
      return inexact();
    }
    Object plain = value instanceof Date ? ((Date) value).toLocalDate()
        : value instanceof Timestamp     ? ((Timestamp) value).toInstant()
                                         : value;
    String text = Values.text(plain);
    switch (column.kind) {
      case BOOL:
      case INT8:
      case INT16:
      case INT32:
      case INT64:
        return text;
      case DECIMAL:
        return value instanceof String ? inexact() : text;
      case FLOAT64:
        return Double.isFinite((Double) value) && (Double) value != 0 ? text : inexact();
      case STRING:
        return "'" + text.replace("'", "''") + "'";
      case DATE:
        return isInEra(text) ? "'" + text + "'" : inexact();
      case TIMESTAMP:
      case INSTANT:
        return isInEra(text) && column.unitsInSecond() >= 1_000_000 ? "'" + text + "'" : inexact();
      default:
        return inexact();
    }
  }

  /** Before it, java.sql has other calendars and offsets. After it, nanoseconds overflow. */
  private static boolean isInEra(String time) {
    return time.compareTo("1970") > 0 && time.compareTo("2262") < 0;
  }

  private String inexact() {
    isExact = false;
    return "";
  }
}
