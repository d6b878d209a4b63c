package io.rowferry.hadoop;

import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.Text;

/** Texts that can cross a shuffle. HadoopOffice's jobs use it for a row's values. */
public class TextArrayWritable extends ArrayWritable {
  public TextArrayWritable() {
    super(Text.class);
  }
}
