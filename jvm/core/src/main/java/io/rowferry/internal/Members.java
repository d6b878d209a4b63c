package io.rowferry.internal;

import java.util.ArrayList;
import java.util.List;

/**
 * A declared struct may name only some members, in any order and letter case. The engine drops no
 * member, so it reads a wider struct, of which the host is shown a part.
 */
final class Members {
  private Members() {}

  static boolean hasStruct(Field field) {
    return field.kind == Field.Kind.STRUCT
        || field.children().stream().anyMatch(Members::hasStruct);
  }

  /** The declared type, with the source's names and its further members. */
  static Field widen(Field declared, Field found) {
    if (found == null || declared.kind != found.kind || declared.children().isEmpty()) {
      return declared;
    }
    List<Field> children = new ArrayList<>();
    List<Field> rest = new ArrayList<>(declared.children());
    for (Field each : found.children()) {
      Field own = declared.kind == Field.Kind.STRUCT ? find(rest, each.name) : rest.get(0);
      rest.remove(own);
      children.add(own == null ? each : widen(own.named(each.name), each));
    }
    children.addAll(rest);
    return declared.withChildren(children);
  }

  /** The declared part of what was read. */
  static Field narrow(Field read, Field declared) {
    if (declared == null || declared.kind != read.kind || read.children().isEmpty()) {
      return read;
    }
    List<Field> children = new ArrayList<>();
    for (Field each : declared.children()) {
      Field member = read.kind == Field.Kind.STRUCT ? find(read.children(), each.name)
                                                    : read.children().get(children.size());
      if (member == null) {
        throw new IllegalArgumentException(
            "column '" + read.name + "' has no member '" + each.name + "'");
      }
      Field shown = narrow(member, each).named(each.name);
      shown.place = read.children().indexOf(member);
      children.add(shown);
    }
    return read.withChildren(children);
  }

  /** An exact name outranks one in another letter case. Null if there is neither. */
  static Field find(List<Field> fields, String name) {
    Field found = null;
    for (Field each : fields) {
      if (each.name.equals(name) || (found == null && each.name.equalsIgnoreCase(name))) {
        found = each;
      }
    }
    return found;
  }
}
