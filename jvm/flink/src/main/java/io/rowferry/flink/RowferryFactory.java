package io.rowferry.flink;

import io.rowferry.internal.Locations;
import io.rowferry.internal.Options;
import io.rowferry.internal.TableColumns;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;

/** The connector "rowferry". Its "path" is any location, and its other keys are the engine's. */
public final class RowferryFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private static final ConfigOption<String> PATH =
      ConfigOptions.key("path").stringType().noDefaultValue();

  @Override
  public String factoryIdentifier() {
    return "rowferry";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Collections.singleton(PATH);
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Collections.emptySet();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    return new TableSource(location(context), columns(context));
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    return new TableSink(location(context), columns(context),
        context.getCatalogTable().getPartitionKeys(), context.getPhysicalRowDataType());
  }

  private static String location(Context context) {
    Map<String, String> keys = context.getCatalogTable().getOptions();
    if (keys.containsKey(PATH.key())) {
      return FlinkStorage.qualify(keys.get(PATH.key()));
    }
    if (!Locations.namesIndex(keys.keySet())) {
      throw new ValidationException("a table of rowferry needs the option 'path'");
    }
    return "es://";
  }

  private static TableColumns columns(Context context) {
    Map<String, String> keys = new HashMap<>(context.getCatalogTable().getOptions());
    keys.remove("connector");
    keys.remove(PATH.key());
    return new TableColumns(
        FlinkValues.field("", context.getPhysicalRowDataType().getLogicalType()).children(),
        Options.of(keys));
  }
}
