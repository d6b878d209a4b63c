package io.rowferry.checks;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.parquet.ChunkInterval;
import io.rowferry.parquet.ChunkIntervalImpl;
import io.rowferry.parquet.ChunkIntervalMerger;
import io.rowferry.parquet.HadoopInputFile;
import io.rowferry.parquet.InputFile;
import io.rowferry.parquet.ParquetFileSplitter;
import io.rowferry.parquet.ParquetReader;
import io.rowferry.parquet.Row;
import io.rowferry.parquet.RowParquetChunkReader;
import io.rowferry.parquet.RowParquetReader;
import java.io.IOException;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/** Uses the classes that stand in for parquet-io-java's. A value is shown as "Class text". */
final class RowReaders {
  private RowReaders() {}

  static Object answer(JsonNode request) throws IOException {
    String location = request.get("parquet").asText();
    InputFile file = location.matches("(es|hbase):.*")
        ? HadoopInputFile.fromLocation(location, new Configuration())
        : HadoopInputFile.fromPath(new Path(location), new Configuration());
    List<ChunkInterval> intervals = new ArrayList<>();
    request.path("intervals")
        .forEach(each
            -> intervals.add(new ChunkIntervalImpl(each.get(0).asLong(), each.get(1).asLong())));
    List<Object> rows = new ArrayList<>();
    switch (request.get("use").asText()) {
      case "splitter":
        return new ParquetFileSplitter(file, request.get("bytes").asLong()).getSplits().toString();
      case "merger":
        return new ChunkIntervalMerger().sortAndMerge(intervals).toString();
      case "chunks":
        (request.has("intervals") ? new RowParquetChunkReader(file, intervals)
                                  : new RowParquetChunkReader(file))
            .read(row -> rows.add(shown(row.getValues())));
        return rows;
      default:
        try (ParquetReader<Row> reader = RowParquetReader.builder(file).build()) {
          for (Row row = reader.read(); row != null; row = reader.read()) {
            Map<String, Object> named = new LinkedHashMap<>();
            for (String name : row.getFieldNames()) {
              named.put(name, shown(row.getValue(name)));
            }
            rows.add(named);
          }
        }
        return rows;
    }
  }

  private static Object shown(Object value) {
    if (value instanceof List) {
      return ((List<?>) value).stream().map(RowReaders::shown).toArray();
    } else if (value instanceof Map) {
      Map<String, Object> entries = new LinkedHashMap<>();
      ((Map<?, ?>) value).forEach((key, each) -> entries.put(key.toString(), shown(each)));
      return entries;
    } else if (value instanceof byte[]) {
      return "byte[] " + Arrays.toString((byte[]) value);
    }
    return value == null ? null
                         : value.getClass().getSimpleName() + " "
            + (value instanceof Timestamp ? ((Timestamp) value).toInstant() : value);
  }
}
