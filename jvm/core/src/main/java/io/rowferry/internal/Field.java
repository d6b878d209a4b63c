package io.rowferry.internal;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A column or a part of one. Its type is a format string of the Arrow C data interface. */
public final class Field implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int SCHEMA_BYTES = 72;

  /** TIMESTAMP is a wall-clock time. A MAP has two children: its keys and its values. */
  public enum Kind {
    NULL,
    BOOL,
    INT8,
    INT16,
    INT32,
    INT64,
    FLOAT32,
    FLOAT64,
    DECIMAL,
    STRING,
    BINARY,
    UUID,
    DATE,
    TIME,
    TIMESTAMP,
    INSTANT,
    DURATION,
    LIST,
    STRUCT,
    MAP
  }

  public final String name;

  /** An unsigned integer has the next kind that holds it. */
  public final Kind kind;

  final String format;

  /** The format of a dictionary's indices, or null. */
  final String indexFormat;

  private final ArrayList<Field> children;

  /** Its place among the members of its struct, if not all of those are shown; else -1. */
  int place = -1;

  private Field(String name, Kind kind, String format, String indexFormat, List<Field> children) {
    this.name = name;
    this.kind = kind;
    this.format = format;
    this.indexFormat = indexFormat;
    this.children = new ArrayList<>(children);
  }

  static Field ofFormat(String name, String format, List<Field> children) {
    return new Field(name, kindOf(name, format), format, null, children);
  }

  /** A kind that has no parameters. Times are in microseconds. */
  public static Field of(String name, Kind kind) {
    for (String format : "n b c s i l f g u z tdD ttu tsu: tsu:UTC tDu".split(" ")) {
      if (kindOf(name, format) == kind) {
        return ofFormat(name, format, Collections.emptyList());
      }
    }
    throw new IllegalArgumentException(kind + " has parameters");
  }

  public static Field decimal(String name, int precision, int scale) {
    String format = "d:" + precision + "," + scale + (precision > 38 ? ",256" : "");
    return ofFormat(name, format, Collections.emptyList());
  }

  public static Field list(String name, Field item) {
    return ofFormat(name, "+l", Collections.singletonList(item.named("item")));
  }

  public static Field struct(String name, List<Field> fields) {
    return ofFormat(name, "+s", fields);
  }

  public static Field map(String name, Field key, Field value) {
    return ofFormat(name, "+m", Arrays.asList(key.named("key"), value.named("value")));
  }

  public static List<String> names(List<Field> fields) {
    return fields.stream().map(field -> field.name).collect(Collectors.toList());
  }

  public Field named(String other) {
    return new Field(other, kind, format, indexFormat, children);
  }

  /** Of a time or timestamp: 'm', 'u' or 'n' for milli-, micro- or nanoseconds. */
  public Field withUnit(char unit) {
    return ofFormat(name, format.substring(0, 2) + unit + format.substring(3), children);
  }

  public List<Field> children() {
    return Collections.unmodifiableList(children);
  }

  Field withChildren(List<Field> others) {
    return new Field(name, kind, format, indexFormat, others);
  }

  public int precision() {
    return format.equals("L") ? 20 : parameter(0, 0);
  }

  public int scale() {
    return format.equals("L") ? 0 : parameter(1, 0);
  }

  /** Whether its kind holds values that it cannot, as with an unsigned integer. */
  public boolean isNarrowerThanKind() {
    return "CSILe".contains(format);
  }

  /** How many units of a time, timestamp or duration make a second. */
  public long unitsInSecond() {
    char unit = format.charAt(2);
    return unit == 'u' ? 1_000_000 : unit == 'n' ? 1_000_000_000 : unit == 'm' ? 1000 : 1;
  }

  /** A number after the format's colon. */
  int parameter(int index, int ifAbsent) {
    String[] numbers = format.substring(format.indexOf(':') + 1).split(",");
    return index < numbers.length ? Integer.parseInt(numbers[index]) : ifAbsent;
  }

  /** The bytes of one value or offset, or 0 if it has none. */
  int width() {
    switch (format.charAt(0)) {
      case 'c':
      case 'C':
        return 1;
      case 's':
      case 'S':
      case 'e':
        return 2;
      case 'i':
      case 'I':
      case 'f':
      case 'u':
      case 'z':
        return 4;
      case 'l':
      case 'L':
      case 'g':
      case 'U':
      case 'Z':
        return 8;
      case 'v':
        return 16;
      case 'w':
        return parameter(0, 0);
      case 'd':
        return parameter(2, 128) / 8;
      case 't':
        return Arrays.asList("tdD", "tts", "ttm").contains(format) ? 4 : 8;
      default:
        return format.equals("+L") ? 8 : format.equals("+l") || format.equals("+m") ? 4 : 0;
    }
  }

  /** As the option "type" takes it. */
  public String spelling() {
    switch (kind) {
      case DECIMAL:
        return "decimal(" + precision() + "," + scale() + ")";
      case TIME:
        return "time(" + format.charAt(2) + "s)";
      case TIMESTAMP:
        return "timestamp(" + format.charAt(2) + "s)";
      case INSTANT:
        return "timestamp(" + format.charAt(2) + "s,UTC)";
      case LIST:
        return "list<" + children.get(0).spelling() + ">";
      case MAP:
        return "map<" + children.get(0).spelling() + "," + children.get(1).spelling() + ">";
      case STRUCT:
        return children.stream()
            .map(each -> '"' + each.name.replace("\"", "\"\"") + "\":" + each.spelling())
            .collect(Collectors.joining(",", "struct<", ">"));
      default:
        return kind.name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads the ArrowSchema at this address. */
  static Field at(long address) {
    ByteBuffer schema = Native.view(address, SCHEMA_BYTES);
    String format = Native.text(Native.textAt(schema.getLong(0)));
    String name = schema.getLong(8) == 0 ? "" : Native.text(Native.textAt(schema.getLong(8)));
    if (schema.getLong(48) != 0) {
      Field values = at(schema.getLong(48));
      if (values.children.isEmpty()) {
        return new Field(name, values.kind, values.format, format, values.children);
      }
      throw unsupported(name, "a dictionary of nested values");
    }
    List<Field> children = new ArrayList<>();
    ByteBuffer pointers = Native.view(schema.getLong(40), 8 * schema.getLong(32));
    while (pointers.hasRemaining()) {
      children.add(at(pointers.getLong()));
    }
    if (format.equals("w:16") && hasMetadataValue(schema.getLong(16), "arrow.uuid")) {
      return new Field(name, Kind.UUID, format, null, children);
    }
    return ofFormat(name, format, format.equals("+m") ? children.get(0).children : children);
  }

  /** Metadata is a count of pairs, and then each key and value after its length. */
  private static boolean hasMetadataValue(long address, String value) {
    int texts = address == 0 ? 0 : 2 * Native.view(address, 4).getInt();
    long next = address + 4;
    for (int i = 0; i < texts; i++) {
      int size = Native.view(next, 4).getInt();
      if (Native.view(next + 4, size).equals(ByteBuffer.wrap(Native.bytes(value)))) {
        return true;
      }
      next += 4 + size;
    }
    return false;
  }

  private static Kind kindOf(String name, String format) {
    switch (format.replaceFirst(":.*", "")) {
      case "n":
        return Kind.NULL;
      case "b":
        return Kind.BOOL;
      case "c":
        return Kind.INT8;
      case "s":
      case "C":
        return Kind.INT16;
      case "i":
      case "S":
        return Kind.INT32;
      case "l":
      case "I":
        return Kind.INT64;
      case "e":
      case "f":
        return Kind.FLOAT32;
      case "g":
        return Kind.FLOAT64;
      case "d":
      case "L":
        return Kind.DECIMAL;
      case "u":
      case "U":
      case "vu":
        return Kind.STRING;
      case "z":
      case "Z":
      case "vz":
      case "w":
        return Kind.BINARY;
      case "tdD":
      case "tdm":
        return Kind.DATE;
      case "tts":
      case "ttm":
      case "ttu":
      case "ttn":
        return Kind.TIME;
      case "tss":
      case "tsm":
      case "tsu":
      case "tsn":
        return format.endsWith(":") ? Kind.TIMESTAMP : Kind.INSTANT;
      case "tDs":
      case "tDm":
      case "tDu":
      case "tDn":
        return Kind.DURATION;
      case "+l":
      case "+L":
      case "+w":
        return Kind.LIST;
      case "+s":
        return Kind.STRUCT;
      case "+m":
        return Kind.MAP;
      default:
        throw unsupported(name, "the Arrow format " + format);
    }
  }

  public static IllegalArgumentException unsupported(String column, Object type) {
    return new IllegalArgumentException("column '" + column
        + "' has a type that rowferry cannot carry here: " + type
        + ". Give it another type, or leave it out");
  }
}
