package io.rowferry.parquet;

import java.util.List;

/** The values of one row, in the order of the columns. It stays valid after further reads. */
public interface Row {
  List<Object> getValues();

  List<String> getFieldNames();

  default Object getValue(int position) {
    return getValues().get(position);
  }

  default Object getValue(String name) {
    if (!hasFieldName(name)) {
      throw new IllegalArgumentException(
          "there is no field '" + name + "' among " + getFieldNames());
    }
    return getValue(getFieldNames().indexOf(name));
  }

  default boolean isNull(int position) {
    return getValue(position) == null;
  }

  default boolean isNull(String name) {
    return getValue(name) == null;
  }

  default boolean hasFieldName(String name) {
    return getFieldNames().contains(name);
  }

  default int size() {
    return getValues().size();
  }

  default boolean isEmpty() {
    return getValues().isEmpty();
  }
}
