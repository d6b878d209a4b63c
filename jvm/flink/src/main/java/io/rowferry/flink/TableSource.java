package io.rowferry.flink;

import io.rowferry.internal.Field;
import io.rowferry.internal.ReadPlan;
import io.rowferry.internal.Source;
import io.rowferry.internal.Split;
import io.rowferry.internal.Splits;
import io.rowferry.internal.TableColumns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.flink.api.common.io.DefaultInputSplitAssigner;
import org.apache.flink.api.common.io.InputFormat;
import org.apache.flink.api.common.io.statistics.BaseStatistics;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.io.InputSplit;
import org.apache.flink.core.io.InputSplitAssigner;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;

/** A bounded read, which the job manager plans. */
final class TableSource implements ScanTableSource, SupportsProjectionPushDown {
  private final String location;
  private final TableColumns columns;
  private ArrayList<String> names;

  TableSource(String location, TableColumns columns) {
    this.location = location;
    this.columns = columns;
    names = new ArrayList<>(Field.names(columns.fields()));
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    return InputFormatProvider.of(new Format(location, columns, names));
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] paths, DataType produced) {
    List<String> before = names;
    names = new ArrayList<>();
    for (int[] path : paths) {
      names.add(before.get(path[0]));
    }
  }

  @Override
  public DynamicTableSource copy() {
    TableSource copy = new TableSource(location, columns);
    copy.names = names;
    return copy;
  }

  @Override
  public String asSummaryString() {
    return "rowferry";
  }

  private static final class Part implements InputSplit {
    private static final long serialVersionUID = 1L;

    private final int number;
    private final Source source;
    private final Split split;

    Part(int number, Source source, Split split) {
      this.number = number;
      this.source = source;
      this.split = split;
    }

    @Override
    public int getSplitNumber() {
      return number;
    }
  }

  private static final class Format implements InputFormat<RowData, Part> {
    private static final long serialVersionUID = 1L;

    private final String location;
    private final TableColumns columns;
    private final ArrayList<String> names;
    private transient Splits splits;
    private transient boolean hasRow;

    Format(String location, TableColumns columns, ArrayList<String> names) {
      this.location = location;
      this.columns = columns;
      this.names = names;
    }

    @Override
    public void configure(Configuration unused) {}

    @Override
    public BaseStatistics getStatistics(BaseStatistics cached) {
      return cached;
    }

    @Override
    public Part[] createInputSplits(int wish) throws IOException {
      ReadPlan plan = ReadPlan.of(Collections.singletonList(location), columns.fields(),
          columns.forReading(), FlinkStorage.STORAGE, null);
      Source source = plan.source.select(names);
      Part[] parts = new Part[plan.splits.size()];
      for (int i = 0; i < parts.length; i++) {
        parts[i] = new Part(i, source, plan.splits.get(i));
      }
      return parts;
    }

    @Override
    public InputSplitAssigner getInputSplitAssigner(Part[] parts) {
      return new DefaultInputSplitAssigner(parts);
    }

    @Override
    public void open(Part part) throws IOException {
      splits = new Splits(part.source, new Split[] {part.split}, FlinkStorage.STORAGE);
      hasRow = splits.nextRow();
    }

    @Override
    public boolean reachedEnd() {
      return !hasRow;
    }

    @Override
    public RowData nextRecord(RowData unused) throws IOException {
      RowData row = FlinkValues.row(splits.reader().vectors(), names.size(), splits.reader().row());
      hasRow = splits.nextRow();
      return row;
    }

    @Override
    public void close() {
      if (splits != null) {
        splits.close();
      }
    }
  }
}
