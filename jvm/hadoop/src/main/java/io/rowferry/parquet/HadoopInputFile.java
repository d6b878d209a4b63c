package io.rowferry.parquet;

import io.rowferry.internal.hadoop.HadoopStorage;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** A file on any of Hadoop's file systems. */
public final class HadoopInputFile extends InputFile {
  private HadoopInputFile(String location, Configuration configuration) {
    super(location, new HadoopStorage(configuration));
  }

  public static HadoopInputFile fromPath(Path path, Configuration configuration)
      throws IOException {
    return new HadoopInputFile(HadoopStorage.qualify(path, configuration), configuration);
  }

  /** Anything that rowferry reads: also a workbook, a folder or a store's URL. */
  public static HadoopInputFile fromLocation(String location, Configuration configuration)
      throws IOException {
    return new HadoopInputFile(HadoopStorage.qualify(location, configuration), configuration);
  }
}
