package io.rowferry.internal.hadoop;

import io.rowferry.hadoop.ColumnName;
import io.rowferry.internal.Field;
import io.rowferry.internal.Splits;
import io.rowferry.internal.Values;
import io.rowferry.internal.Vector;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.MapWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.RecordReader;

/** Rows as maps. The key is a document's id, or else the row's file. */
public final class MapRecords implements RecordReader<Text, MapWritable> {
  private final Splits splits;
  private final List<String> names;
  private final int id;

  public MapRecords(PlannedSplit split, Configuration job) {
    splits = new Splits(split.source(), split.splits(), new HadoopStorage(job));
    names = Field.names(split.source().columns());
    id = names.indexOf("_id");
  }

  @Override
  public boolean next(Text key, MapWritable value) throws IOException {
    if (!splits.nextRow()) {
      return false;
    }
    List<Vector> vectors = splits.reader().vectors();
    value.clear();
    key.set(splits.location());
    for (int i = 0; i < names.size(); i++) {
      Object cell = Values.get(vectors.get(i), splits.reader().row());
      value.put(new ColumnName(names.get(i), i), Writables.of(cell));
      if (i == id && cell != null) {
        key.set(cell.toString());
      }
    }
    return true;
  }

  @Override
  public Text createKey() {
    return new Text();
  }

  @Override
  public MapWritable createValue() {
    return new MapWritable();
  }

  @Override
  public long getPos() {
    return 0;
  }

  @Override
  public float getProgress() {
    return splits.progress();
  }

  @Override
  public void close() {
    splits.close();
  }
}
