package io.rowferry.pig;

import io.rowferry.internal.Field;
import io.rowferry.internal.Locations;
import io.rowferry.internal.hadoop.JobKeys;
import io.rowferry.internal.hadoop.NewApi;
import io.rowferry.internal.hadoop.PlannedSplit;
import io.rowferry.internal.hadoop.Writables;
import io.rowferry.mapreduce.RowferryInputFormat;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.pig.Expression;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceSchema.ResourceFieldSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;

/** Loads any location, with its own names and types. Arguments are options, as 'sheet=Q3'. */
public class RowferryLoader extends LoadFunc implements LoadMetadata {
  private final String[] arguments;
  private RecordReader<?, ?> records;
  private Field table;

  public RowferryLoader() {
    this(new String[0]);
  }

  public RowferryLoader(String... arguments) {
    this.arguments = arguments.clone();
  }

  @Override
  public String relativeToAbsolutePath(String location, Path folder) throws IOException {
    return Locations.isStore(location) ? location : super.relativeToAbsolutePath(location, folder);
  }

  @Override
  public void setLocation(String location, Job job) {
    job.getConfiguration().set(JobKeys.SOURCE, location);
    Arguments.apply(arguments, JobKeys.READ, job.getConfiguration());
  }

  @Override
  public InputFormat<?, ?> getInputFormat() {
    return new RowferryInputFormat();
  }

  @Override
  @SuppressWarnings("rawtypes")
  public void prepareToRead(RecordReader reader, PigSplit split) {
    records = reader;
    table = Field.struct("", ((NewApi.Split) split.getWrappedSplit()).planned.source().columns());
  }

  @Override
  public Tuple getNext() throws IOException {
    try {
      return records.nextKeyValue()
          ? (Tuple) forPig(Writables.plain(records.getCurrentValue()), table)
          : null;
    } catch (InterruptedException interrupt) {
      Thread.currentThread().interrupt();
      throw new IOException(interrupt);
    }
  }

  @Override
  public ResourceSchema getSchema(String location, Job job) throws IOException {
    setLocation(location, job);
    List<PlannedSplit> splits = PlannedSplit.plan(job.getConfiguration(), job.getCredentials());
    return splits.isEmpty() ? null : schema(splits.get(0).source().columns());
  }

  @Override
  public ResourceStatistics getStatistics(String location, Job job) {
    return null;
  }

  @Override
  public String[] getPartitionKeys(String location, Job job) {
    return null;
  }

  @Override
  public void setPartitionFilter(Expression filter) {}

  private static ResourceSchema schema(List<Field> fields) throws IOException {
    List<ResourceFieldSchema> described = new ArrayList<>();
    for (Field field : fields) {
      // A name in Pig starts with a letter, and has only letters, digits and underscores.
      String name = field.name.replaceAll("\\W", "_").replaceFirst("^(?=[^A-Za-z])", "f");
      ResourceFieldSchema each = new ResourceFieldSchema().setName(name).setType(type(field));
      if (field.kind == Field.Kind.STRUCT) {
        each.setSchema(schema(field.children()));
      } else if (field.kind == Field.Kind.LIST) {
        each.setSchema(schema(Collections.singletonList(tupleOfBag(field))));
      } else if (field.kind == Field.Kind.MAP) {
        each.setSchema(schema(field.children().subList(1, 2)));
      }
      described.add(each);
    }
    return new ResourceSchema().setFields(described.toArray(new ResourceFieldSchema[0]));
  }

  private static Field tupleOfBag(Field list) {
    Field item = list.children().get(0);
    return item.kind == Field.Kind.STRUCT ? item : Field.struct("t", list.children());
  }

  private static byte type(Field field) {
    switch (field.kind) {
      case BOOL:
        return DataType.BOOLEAN;
      case INT8:
      case INT16:
      case INT32:
        return DataType.INTEGER;
      case INT64:
        return DataType.LONG;
      case FLOAT32:
        return DataType.FLOAT;
      case FLOAT64:
        return DataType.DOUBLE;
      case DECIMAL:
        return DataType.BIGDECIMAL;
      case BINARY:
        return DataType.BYTEARRAY;
      case LIST:
        return DataType.BAG;
      case STRUCT:
        return DataType.TUPLE;
      case MAP:
        return DataType.MAP;
      default:
        return DataType.CHARARRAY;
    }
  }

  private static Object forPig(Object value, Field field) {
    if (value == null) {
      return null;
    }
    switch (field.kind) {
      case DECIMAL:
        return new BigDecimal((String) value);
      case BINARY:
        return new DataByteArray((byte[]) value);
      case STRUCT:
        Tuple tuple = TupleFactory.getInstance().newTuple();
        field.children().forEach(child -> tuple.append(forPig(((Map<?, ?>) value).get(child.name), child)));
        return tuple;
      case MAP:
        Map<Object, Object> map = new HashMap<>();
        ((Map<?, ?>) value).forEach((key, each) -> map.put(key, forPig(each, field.children().get(1))));
        return map;
      case LIST:
        DataBag bag = BagFactory.getInstance().newDefaultBag();
        for (Object each : (List<?>) value) {
          Object item = forPig(each, field.children().get(0));
          bag.add(item instanceof Tuple ? (Tuple) item : TupleFactory.getInstance().newTuple(item));
        }
        return bag;
      default:
        return value;
    }
  }
}
