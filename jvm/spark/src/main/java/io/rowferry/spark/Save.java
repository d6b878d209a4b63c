package io.rowferry.spark;

import io.rowferry.RowferryException;
import io.rowferry.internal.Column;
import io.rowferry.internal.Field;
import io.rowferry.internal.Locations;
import io.rowferry.internal.Options;
import io.rowferry.internal.Sink;
import io.rowferry.internal.Storage;
import io.rowferry.internal.Workers;
import io.rowferry.internal.WritePlan;
import io.rowferry.internal.Writer;
import io.rowferry.internal.hadoop.HadoopStorage;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;

/**
 * Writes a frame. Spark hands the driver one result for each partition, however many attempts ran,
 * and the driver commits exactly those.
 */
final class Save {
  private Save() {}

  static void run(Request request, Options options, SaveMode mode, Dataset<Row> frame) {
    try {
      save(request, options, mode, frame);
    } catch (IOException failure) {
      throw Request.unchecked(failure);
    }
  }

  private static void save(Request request, Options given, SaveMode mode, Dataset<Row> frame)
      throws IOException {
    String location = request.locations.get(0);
    Options options = given;
    List<Field> columns = SparkTypes.fields(frame.schema());
    boolean isStore = Locations.isStore(location);
    if (mode == SaveMode.ErrorIfExists || mode == SaveMode.Ignore) {
      if (isStore ? WritePlan.hasRows(location, options, request.storage)
                  : holdsAnything(request)) {
        if (mode == SaveMode.Ignore) {
          return;
        }
        throw new RowferryException("usage",
            "the destination exists already\n  remedy: choose the mode append or overwrite");
      }
    }
    if (!request.partitionColumns.isEmpty()) {
      options = options.withItems("partition-by", request.partitionColumns);
    }
    String format = Locations.formatByName(location);
    if (format != null && !options.has("partition-by") && mode != SaveMode.Append
        && !isFolder(request)) {
      saveAsOneFile(location, columns, options, request.storage, frame);
      return;
    }
    if (!isStore) {
      options = Locations.withFolderFormat(location, options);
      location = Locations.asFolder(location);
    }
    if (mode == SaveMode.Overwrite) {
      options = options.with(request.replacesPartitions && options.has("partition-by")
              ? "replace-partitions"
              : "overwrite",
          true);
    } else if (mode == SaveMode.Append && !isStore) {
      options = options.with("append", true);
    }
    saveInSplits(
        location, columns, options, request.storage, frame.queryExecution().toRdd().toJavaRDD());
  }

  /** Each attempt replaces the file in one step, with the same rows. */
  private static void saveAsOneFile(String location, List<Field> columns, Options options,
      Storage storage, Dataset<Row> frame) throws IOException {
    Options replacing = Workers.options(options, storage).with("overwrite", true);
    frame.coalesce(1).queryExecution().toRdd().toJavaRDD().foreachPartition(rows -> {
      try (Writer writer = Writer.open(location, columns, replacing, storage)) {
        write(rows, writer).commit();
      }
    });
  }

  private static void saveInSplits(String location, List<Field> columns, Options options,
      Storage storage, JavaRDD<InternalRow> rdd) throws IOException {
    try (WritePlan plan =
             new WritePlan(location, columns, rdd.getNumPartitions(), options, storage)) {
      Sink sink = plan.sink;
      JavaRDD<String> receipts = rdd.mapPartitionsWithIndex((split, rows) -> {
        try (Writer writer = sink.open(split, TaskContext.get().taskAttemptId(), storage)) {
          return Collections.singleton(write(rows, writer).finish()).iterator();
        }
      }, true);
      plan.commit(receipts.collect());
    }
  }

  private static boolean isFolder(Request request) throws IOException {
    Path path = HadoopStorage.path(request.locations.get(0));
    FileSystem files = path.getFileSystem(request.hadoop);
    return files.exists(path) && files.getFileStatus(path).isDirectory();
  }

  /** A file lists itself. */
  private static boolean holdsAnything(Request request) throws IOException {
    Path path = HadoopStorage.path(request.locations.get(0));
    FileSystem files = path.getFileSystem(request.hadoop);
    return files.exists(path) && files.listStatusIterator(path).hasNext();
  }

  private static Writer write(Iterator<InternalRow> rows, Writer writer) throws IOException {
    while (rows.hasNext()) {
      addFields(writer.columns(), rows.next());
      writer.endRow();
    }
    return writer;
  }

  private static void addFields(List<Column> columns, InternalRow row) {
    for (int i = 0; i < columns.size(); i++) {
      add(columns.get(i), row, i);
    }
  }

  private static void addItems(Column column, ArrayData items) {
    for (int i = 0; i < items.numElements(); i++) {
      add(column, items, i);
    }
  }

  private static void add(Column column, SpecializedGetters values, int i) {
    if (values.isNullAt(i)) {
      column.addNull();
      return;
    }
    switch (column.field.kind) {
      case BOOL:
        column.addBoolean(values.getBoolean(i));
        break;
      case INT8:
        column.addLong(values.getByte(i));
        break;
      case INT16:
        column.addLong(values.getShort(i));
        break;
      case INT32:
      case DATE:
        column.addLong(values.getInt(i));
        break;
      case FLOAT32:
        column.addDouble(values.getFloat(i));
        break;
      case FLOAT64:
        column.addDouble(values.getDouble(i));
        break;
      case DECIMAL:
        column.addDecimal(values.getDecimal(i, column.field.precision(), column.field.scale())
                .toJavaBigDecimal());
        break;
      case STRING:
        column.addBytes(values.getUTF8String(i).getBytes());
        break;
      case BINARY:
        column.addBytes(values.getBinary(i));
        break;
      case LIST:
        addItems(column.children().get(0), values.getArray(i));
        column.endNested();
        break;
      case MAP:
        MapData map = values.getMap(i);
        addItems(column.children().get(0), map.keyArray());
        addItems(column.children().get(1), map.valueArray());
        column.endNested();
        break;
      case STRUCT:
        addFields(column.children(), values.getStruct(i, column.children().size()));
        column.endNested();
        break;
      default:
        column.addLong(values.getLong(i));
    }
  }
}
