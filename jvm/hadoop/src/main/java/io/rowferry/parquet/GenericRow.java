package io.rowferry.parquet;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;

/** A row that equals another if their values do. */
public final class GenericRow implements Row {
  private final List<String> names;
  private final List<Object> values;

  public GenericRow(List<Object> values) {
    this(Collections.emptyList(), values);
  }

  public GenericRow(List<String> names, List<Object> values) {
    this.names = Collections.unmodifiableList(names);
    this.values = Collections.unmodifiableList(values);
  }

  public static GenericRow of(Object... values) {
    return new GenericRow(Arrays.asList(values));
  }

  @Override
  public List<Object> getValues() {
    return values;
  }

  @Override
  public List<String> getFieldNames() {
    return names;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof GenericRow && values.equals(((GenericRow) other).values);
  }

  @Override
  public int hashCode() {
    return values.hashCode();
  }

  @Override
  public String toString() {
    return values.stream()
        .map(String::valueOf)
        .collect(Collectors.joining(",", "Row(values=[", "])"));
  }
}
