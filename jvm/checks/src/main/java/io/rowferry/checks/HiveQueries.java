package io.rowferry.checks;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.DriverFactory;
import org.apache.hadoop.hive.ql.IDriver;
import org.apache.hadoop.hive.ql.session.SessionState;

/** Runs statements in an embedded Hive, whose settings are the arguments. */
public final class HiveQueries {
  private HiveQueries() {}

  public static void main(String[] settings) throws Exception {
    HiveConf session = new HiveConf();
    for (String setting : settings) {
      String[] pair = setting.split("=", 2);
      session.set(pair[0], pair[1]);
      // The embedded metastore makes configurations of its own.
      System.setProperty(pair[0], pair[1]);
    }
    SessionState.start(session);
    Driver.serve(request -> {
      Driver.texts(request.path("conf")).forEach(session::set);
      List<Object> rows = new ArrayList<>();
      try (IDriver driver = DriverFactory.newDriver(session)) {
        driver.run(request.get("sql").asText());
        for (List<Object> more = new ArrayList<>();
            driver.getFetchTask() != null&& driver.getResults(more); more.clear()) {
          rows.addAll(more);
        }
      }
      return rows;
    });
  }
}
