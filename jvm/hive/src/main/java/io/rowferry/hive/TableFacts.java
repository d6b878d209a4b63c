package io.rowferry.hive;

import io.rowferry.internal.Field;
import io.rowferry.internal.Locations;
import io.rowferry.internal.Options;
import io.rowferry.internal.TableColumns;
import io.rowferry.internal.hadoop.HadoopStorage;
import io.rowferry.internal.hadoop.JobKeys;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.io.HiveFileFormatUtils;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.mapred.JobConf;

/** A table's properties, as the engine needs them. */
final class TableFacts {
  static final String PREFIX = "rowferry.";
  private static final String LOCATION = PREFIX + "location";
  private static final String PACKED = "hive.rowferry.table";

  private final Properties properties;

  TableFacts(Properties properties) {
    this.properties = properties;
  }

  /** Hive has no location or columns for a table yet while it authorizes the table's creation. */
  static TableFacts ofParameters(Table table) {
    Properties properties = new Properties();
    if (table.isSetSd()) {
      properties.putAll(table.getSd().getSerdeInfo().getParameters());
    }
    table.getParameters().forEach((key, value) -> properties.put(key, Objects.toString(value, "")));
    return new TableFacts(properties);
  }

  /** Of a storage handler's table. */
  static TableFacts takeFrom(Configuration job) throws IOException {
    Properties properties = new Properties();
    properties.load(new StringReader(job.getRaw(PACKED)));
    return new TableFacts(properties);
  }

  /** Of a table in files. A query without tasks has its properties in the job's configuration. */
  static TableFacts ofFile(Path file, JobConf job) throws IOException {
    Properties properties = new Properties();
    MapWork work = Utilities.getPlanPath(job) == null ? null : Utilities.getMapWork(job);
    if (work == null) {
      job.forEach(each -> properties.put(each.getKey(), each.getValue()));
      dropVirtualColumns(properties);
    } else {
      properties.putAll(
          HiveFileFormatUtils.getFromPathRecursively(HiveRelease.partitions(work), file, null)
              .getTableDesc()
              .getProperties());
    }
    return new TableFacts(properties);
  }

  /** A job lists columns such as ROW__ID last. Hive spells all others in lower case. */
  private static void dropVirtualColumns(Properties properties) {
    TableFacts all = new TableFacts(properties);
    List<String> names = new ArrayList<>(all.columnNames());
    names.removeIf(name -> name.matches("[A-Z]+(__[A-Z]+)+"));
    List<String> types = new ArrayList<>();
    all.types().subList(0, names.size()).forEach(type -> types.add(type.getTypeName()));
    properties.put(
        "columns", String.join(properties.getProperty("column.name.delimiter", ","), names));
    properties.put("columns.types", String.join(",", types));
  }

  /** All in one key, so that none of one table's are left over for the next in a join. */
  void putInto(Map<String, String> job) {
    StringWriter text = new StringWriter();
    try {
      properties.store(text, null);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    job.put(PACKED, text.toString());
  }

  String name() {
    return properties.getProperty("name");
  }

  /** False if the rows are at the table's own location, which Hive knows. */
  boolean namesLocation() {
    return properties.containsKey(LOCATION)
        || Locations.namesIndex(properties.stringPropertyNames());
  }

  String location(Configuration job) throws IOException {
    boolean namesIndex = Locations.namesIndex(properties.stringPropertyNames());
    return HadoopStorage.qualify(
        properties.getProperty(LOCATION, namesIndex ? "es://" : properties.getProperty("location")),
        job);
  }

  List<TypeInfo> types() {
    return TypeInfoUtils.getTypeInfosFromTypeString(properties.getProperty("columns.types", ""));
  }

  List<String> columnNames() {
    String names = properties.getProperty("columns", "");
    String delimiter = Pattern.quote(properties.getProperty("column.name.delimiter", ","));
    return names.isEmpty() ? new ArrayList<>() : Arrays.asList(names.split(delimiter));
  }

  List<Field> fields() {
    List<String> names = columnNames();
    List<Field> fields = new ArrayList<>();
    types().forEach(type -> fields.add(HiveValues.field(names.get(fields.size()), type)));
    return fields;
  }

  TableColumns columns(Configuration job) throws IOException {
    return new TableColumns(fields(), options(JobKeys.foreignKeys(job, location(job)), job));
  }

  /** The options that the table's properties add to these keys. */
  Options options(Map<String, String> others, Configuration job) throws IOException {
    Map<String, String> keys = new HashMap<>(others);
    for (String key : properties.stringPropertyNames()) {
      if (Options.isForeignKey(key) || (key.startsWith(PREFIX) && !key.equals(LOCATION))) {
        keys.put(key.replaceFirst("^rowferry\\.", ""), properties.getProperty(key));
      }
    }
    return JobKeys.options(keys, job).withKeyPrefix(PREFIX);
  }

  /** A copy of the job with the table's keys, for the Excel formats. */
  JobConf withKeys(JobConf job) {
    JobConf copy = new JobConf(job);
    for (String key : properties.stringPropertyNames()) {
      if (Options.isForeignKey(key)) {
        copy.set(key, properties.getProperty(key));
      } else if (key.startsWith(PREFIX)) {
        String name = key.substring(PREFIX.length());
        String side = name.matches("(no-)?out-.*") ? JobKeys.WRITE : JobKeys.READ;
        copy.set(side + name, properties.getProperty(key));
      }
    }
    String sheet = properties.getProperty("office.hive.write.defaultSheetName");
    if (sheet != null) {
      copy.set(JobKeys.WRITE + "out-sheet", sheet);
    }
    return copy;
  }
}
