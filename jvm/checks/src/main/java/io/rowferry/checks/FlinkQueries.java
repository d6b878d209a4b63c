package io.rowferry.checks;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/** Runs statements on Flink's local cluster. */
public final class FlinkQueries {
  private FlinkQueries() {}

  public static void main(String[] settings) throws Exception {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    for (String setting : settings) {
      tables.getConfig().set(setting.split("=", 2)[0], setting.split("=", 2)[1]);
    }
    Driver.serve(request -> {
      TableResult result = tables.executeSql(request.get("sql").asText());
      List<String> rows = new ArrayList<>();
      result.collect().forEachRemaining(row -> rows.add(row.toString()));
      return rows;
    });
  }
}
