import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.BufferedMutator;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Dumps and loads with HBase's own client, timed once the JVM is warm. The arguments are a job
 * (dump, get-then-put or put), a table, a file, and a table and a file to warm up with.
 */
public final class Peer {
  private Peer() {}

  private interface Work {
    void run() throws IOException;
  }

  public static void main(String[] arguments) throws IOException {
    try (Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create())) {
      prepare(connection, arguments[0], arguments[3], arguments[4]).run();
      Work work = prepare(connection, arguments[0], arguments[1], arguments[2]);
      System.gc();
      double cpu = cpuSeconds();
      long start = System.nanoTime();
      work.run();
      double seconds = (System.nanoTime() - start) / 1e9;
      System.out.printf(
          Locale.ROOT, "{\"seconds\": %f, \"cpu\": %f}%n", seconds, cpuSeconds() - cpu);
    }
  }

  private static double cpuSeconds() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3;
  }

  private static Work prepare(Connection connection, String job, String name, String file)
      throws IOException {
    Table table = connection.getTable(TableName.valueOf(name));
    return switch (job) {
      case "dump" -> () -> dump(table, file);
      case "get-then-put" -> () -> load(connection, table, read(file), true);
      case "put" -> {
        // A bare BufferedMutator: not even the reading of the file is timed.
        List<Put> puts = read(file);
        yield() -> load(connection, table, puts, false);
      }
      default -> throw new IllegalArgumentException(job);
    };
  }

  private static StringBuilder quote(StringBuilder line, byte[] bytes, int offset, int length) {
    String text = Bytes.toStringBinary(bytes, offset, length);
    return line.append('"').append(text.replace("\"", "\\x22").replace("\\", "\\\\")).append('"');
  }

  /** A scan with default settings, in the format of hbtools. */
  static void dump(Table table, String file) throws IOException {
    try (ResultScanner rows = table.getScanner(new Scan());
        Writer out = Files.newBufferedWriter(Path.of(file))) {
      out.write("{\n");
      StringBuilder line = new StringBuilder("    ");
      for (Result row : rows) {
        quote(line, row.getRow(), 0, row.getRow().length).append(": { ");
        Cell previous = null;
        for (Cell cell : row.rawCells()) {
          if (previous != null && CellUtil.matchingFamily(previous, cell)) {
            line.append(", ");
          } else {
            line.append(previous == null ? "" : " }, ");
            quote(line, cell.getFamilyArray(), cell.getFamilyOffset(), cell.getFamilyLength());
            line.append(": { ");
          }
          quote(
              line, cell.getQualifierArray(), cell.getQualifierOffset(), cell.getQualifierLength());
          line.append(": ");
          quote(line, cell.getValueArray(), cell.getValueOffset(), cell.getValueLength());
          previous = cell;
        }
        out.append(line.append(" } }\n"));
        line.setLength(0);
        line.append("   ,");
      }
      out.write("}\n");
    }
  }

  private static List<Put> read(String file) throws IOException {
    var shape = new TypeReference<Map<String, Map<String, Map<String, String>>>>() {};
    List<Put> puts = new ArrayList<>();
    for (var row : new ObjectMapper().readValue(new File(file), shape).entrySet()) {
      Put put = new Put(Bytes.toBytesBinary(row.getKey()));
      for (var family : row.getValue().entrySet()) {
        byte[] name = Bytes.toBytesBinary(family.getKey());
        for (var cell : family.getValue().entrySet()) {
          put.addColumn(
              name, Bytes.toBytesBinary(cell.getKey()), Bytes.toBytesBinary(cell.getValue()));
        }
      }
      puts.add(put);
    }
    return puts;
  }

  private static void load(Connection connection, Table table, List<Put> puts, boolean getFirst)
      throws IOException {
    try (BufferedMutator mutator = connection.getBufferedMutator(table.getName())) {
      for (Put put : puts) {
        if (!getFirst || table.get(new Get(put.getRow())).isEmpty()) {
          mutator.mutate(put);
        }
      }
    }
  }
}
