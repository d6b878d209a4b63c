package io.rowferry.hive;

import java.util.Map;
import org.apache.hadoop.hive.metastore.HiveMetaHook;
import org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler;
import org.apache.hadoop.hive.ql.plan.TableDesc;

/** External tables on any location that rowferry reads or writes. */
public class RowferryStorageHandler extends DefaultStorageHandler {
  @Override
  public Class<RowferryHiveInputFormat> getInputFormatClass() {
    return RowferryHiveInputFormat.class;
  }

  @Override
  public Class<RowferryHiveOutputFormat> getOutputFormatClass() {
    return RowferryHiveOutputFormat.class;
  }

  @Override
  public Class<RowferrySerde> getSerDeClass() {
    return RowferrySerde.class;
  }

  @Override
  public HiveMetaHook getMetaHook() {
    return new InsertHook();
  }

  @Override
  public void configureInputJobProperties(TableDesc table, Map<String, String> job) {
    new TableFacts(table.getProperties()).putInto(job);
  }
}
