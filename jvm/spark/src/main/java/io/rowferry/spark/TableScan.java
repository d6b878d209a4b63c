package io.rowferry.spark;

import io.rowferry.internal.ReadPlan;
import io.rowferry.internal.Source;
import io.rowferry.internal.Split;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsPushDownFilters;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;

/** One query's read of a table. */
final class TableScan implements SupportsPushDownFilters, SupportsPushDownRequiredColumns,
                                 SupportsReportStatistics, Batch {
  private final RowferryTable table;
  private final ReadPlan plan;
  private final List<ArrayList<Split>> groups;
  private final List<Filter> pushed = new ArrayList<>();
  private final List<String> conditions = new ArrayList<>();
  private StructType schema;

  TableScan(RowferryTable table) {
    this.table = table;
    schema = table.columnTypes();
    plan = table.takePlan();
    groups = table.pack(plan.splits);
  }

  /** Spark tests every filter again, so the engine's only have to keep all rows that pass. */
  @Override
  public Filter[] pushFilters(Filter[] filters) {
    for (Filter filter : filters) {
      String condition = new Conditions(plan.source.columns()).of(filter);
      if (condition != null && plan.source.canNarrow()) {
        pushed.add(filter);
        conditions.add(condition);
      }
    }
    return filters;
  }

  @Override
  public Filter[] pushedFilters() {
    return pushed.toArray(new Filter[0]);
  }

  /** Structs are read whole. */
  @Override
  public void pruneColumns(StructType required) {
    keepColumns(required.fieldNames());
  }

  void keepColumns(String[] names) {
    schema = new StructType();
    for (String name : names) {
      schema = schema.add(table.columnTypes().apply(name));
    }
  }

  @Override
  public Scan build() {
    return this;
  }

  @Override
  public Batch toBatch() {
    return this;
  }

  @Override
  public StructType readSchema() {
    return schema;
  }

  @Override
  public String description() {
    return table.name() + ", PushedFilters: " + pushed;
  }

  @Override
  public InputPartition[] planInputPartitions() {
    return groups.stream().map(Readers.Partition::new).toArray(InputPartition[] ::new);
  }

  @Override
  public Readers createReaderFactory() {
    List<String> names = Arrays.asList(schema.fieldNames());
    Source source =
        plan.source.select(names).filter(conditions).withThreads(table.threadsFor(groups.size()));
    return new Readers(source, schema, table.request.storage);
  }

  @Override
  public Statistics estimateStatistics() {
    return new Statistics() {
      @Override
      public OptionalLong sizeInBytes() {
        return plan.rows < 0 ? OptionalLong.empty()
                             : OptionalLong.of(plan.rows * (8 + schema.defaultSize()));
      }

      @Override
      public OptionalLong numRows() {
        return plan.rows < 0 ? OptionalLong.empty() : OptionalLong.of(plan.rows);
      }
    };
  }
}
