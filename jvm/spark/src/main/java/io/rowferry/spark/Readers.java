package io.rowferry.spark;

import io.rowferry.internal.Source;
import io.rowferry.internal.Split;
import io.rowferry.internal.Splits;
import io.rowferry.internal.Storage;
import io.rowferry.internal.Vector;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads partitions on the executors, in batches that stay in the engine's memory. */
final class Readers implements PartitionReaderFactory {
  private static final long serialVersionUID = 1L;

  static final class Partition implements InputPartition {
    private static final long serialVersionUID = 1L;

    private final Split[] splits;

    Partition(List<Split> splits) {
      this.splits = splits.toArray(new Split[0]);
    }
  }

  private final Source source;
  private final StructType schema;
  private final Storage storage;

  Readers(Source source, StructType schema, Storage storage) {
    this.source = source;
    this.schema = schema;
    this.storage = storage;
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return true;
  }

  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    throw new UnsupportedOperationException("rowferry reads columns");
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    return new Batches(new Splits(source, ((Partition) partition).splits, storage));
  }

  /** For Python or a pipe, a thread of its own reads, and may be at it when the task ends. */
  private final class Batches implements PartitionReader<ColumnarBatch> {
    private final Splits splits;
    private volatile Thread reading;
    private volatile boolean isClosed;

    Batches(Splits splits) {
      this.splits = splits;
    }

    @Override
    public boolean next() throws IOException {
      reading = Thread.currentThread();
      return !isClosed && splits.nextBatch();
    }

    @Override
    public ColumnarBatch get() {
      return new ColumnarBatch(inOrder(splits.reader().vectors()), splits.reader().rowsInBatch());
    }

    @Override
    public void close() {
      isClosed = true;
      Thread other = reading;
      if (other == null || other == Thread.currentThread()) {
        splits.close();
        return;
      }
      Thread closer = new Thread(() -> closeAfter(other), "rowferry-closer");
      closer.setDaemon(true);
      closer.start();
    }

    private void closeAfter(Thread other) {
      try {
        other.join();
        splits.close();
      } catch (InterruptedException interrupt) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private ColumnVector[] inOrder(List<Vector> vectors) {
    Map<String, Vector> exactly = new TreeMap<>();
    vectors.forEach(vector -> exactly.put(vector.field.name, vector));
    Map<String, Vector> inAnyCase = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    inAnyCase.putAll(exactly);
    ColumnVector[] columns = new ColumnVector[schema.size()];
    for (int i = 0; i < columns.length; i++) {
      StructField wanted = schema.apply(i);
      Vector found = exactly.getOrDefault(wanted.name(), inAnyCase.get(wanted.name()));
      if (found == null || !SparkTypes.isSame(SparkTypes.of(found.field), wanted.dataType())) {
        throw new IllegalStateException("the source has no column '" + wanted.name() + "' of type "
            + wanted.dataType().simpleString()
            + ", or no longer. Load it again, or give it a schema");
      }
      columns[i] = new EngineVector(found);
    }
    return columns;
  }
}
