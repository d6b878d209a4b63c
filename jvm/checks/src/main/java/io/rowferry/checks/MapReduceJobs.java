package io.rowferry.checks;

import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.hadoop.MSExcelUtil;
import io.rowferry.internal.hadoop.Writables;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapred.JobClient;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.MapReduceBase;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;

/**
 * Runs jobs on Hadoop's local runner. Formats and the cell class are named in the request, so the
 * same job also runs with HadoopOffice's.
 */
public final class MapReduceJobs {
  private static final List<Object> COLLECTED = Collections.synchronizedList(new ArrayList<>());
  private static final LongAdder COUNTED = new LongAdder();

  private MapReduceJobs() {}

  public static void main(String[] unused) throws IOException {
    Driver.serve(request -> request.has("parquet") ? RowReaders.answer(request) : run(request));
  }

  private static Object run(JsonNode request) throws Exception {
    COLLECTED.clear();
    COUNTED.reset();
    JobConf settings = new JobConf();
    settings.set("mapreduce.client.completion.pollinterval", "10");
    settings.set("mapreduce.client.progressmonitor.pollinterval", "10");
    settings.set("mapreduce.task.io.sort.mb", "8");
    settings.setNumReduceTasks(0);
    Driver.texts(request.get("conf")).forEach(settings::set);
    if (request.get("input").asText().contains(".mapred.")) {
      settings.set("mapred.input.format.class", request.get("input").asText());
      settings.set("mapred.output.format.class", request.get("output").asText());
      settings.setMapperClass(OldMapper.class);
      JobClient.runJob(settings);
    } else {
      settings.set("mapreduce.job.inputformat.class", request.get("input").asText());
      settings.set("mapreduce.job.outputformat.class", request.get("output").asText());
      Job job = Job.getInstance(settings);
      job.setMapperClass(NewMapper.class);
      if (!job.waitForCompletion(false)) {
        throw new IOException("the job failed");
      }
    }
    return settings.get("check.step").equals("count") ? COUNTED.sum() : COLLECTED;
  }

  private interface Output {
    void put(Object key, Object value) throws Exception;
  }

  /** What a mapper does with a record, by the key check.step. */
  private static final class Step {
    private final String name;
    private final Constructor<?> cell;
    private int row;

    Step(Configuration job) {
      name = job.get("check.step");
      try {
        Class<?> text = String.class;
        cell = job.getClassByName(job.get("check.cell", "io.rowferry.hadoop.SpreadSheetCellDAO"))
                   .getConstructor(text, text, text, text, text);
      } catch (ReflectiveOperationException failure) {
        throw new IllegalStateException(failure);
      }
    }

    void take(Object key, Object value, Output output) throws IOException {
      try {
        if (name.equals("collect")) {
          COLLECTED.add(Arrays.asList(key.toString(), shown(value)));
        } else if (name.equals("count")) {
          COUNTED.add(
              Arrays.stream(((ArrayWritable) value).get()).filter(each -> each != null).count());
        } else if (name.equals("cells of lines")) {
          output.put(
              NullWritable.get(), cell.newInstance((Object[]) value.toString().split("\t", -1)));
        } else if (name.equals("cells of rows")) {
          putRow(value.toString().split("\t"), output);
        } else {
          output.put(name.equals("values") ? NullWritable.get() : key, value);
        }
      } catch (Exception failure) {
        throw new IOException(failure);
      }
    }

    /** A field that starts with "=" is a formula. */
    private void putRow(String[] fields, Output output) throws Exception {
      for (int column = 0; column < fields.length; column++) {
        String field = fields[column];
        if (!field.isEmpty()) {
          String formula = field.charAt(0) == '=' ? field.substring(1) : "";
          String address = MSExcelUtil.getCellAddressA1Format(row, column);
          output.put(NullWritable.get(),
              cell.newInstance(formula.isEmpty() ? field : "", "", formula, address, "Sheet1"));
        }
      }
      row++;
    }

    private static Object shown(Object value) {
      if (value instanceof Map) {
        return Writables.plain(value);
      }
      if (!(value instanceof ArrayWritable)) {
        return Driver.JSON.valueToTree(value);
      }
      List<Object> cells = new ArrayList<>();
      for (Writable each : ((ArrayWritable) value).get()) {
        cells.add(each == null ? null : shown(each));
      }
      return cells;
    }
  }

  /** For the mapreduce API. */
  public static final class NewMapper extends Mapper<Object, Object, Object, Object> {
    private Step step;

    @Override
    protected void setup(Context context) {
      step = new Step(context.getConfiguration());
    }

    @Override
    protected void map(Object key, Object value, Context context) throws IOException {
      step.take(key, value, context::write);
    }
  }

  /** For the mapred API. */
  public static final class OldMapper extends MapReduceBase
      implements org.apache.hadoop.mapred.Mapper<Object, Object, Object, Object> {
    private Step step;

    @Override
    public void configure(JobConf job) {
      step = new Step(job);
    }

    @Override
    public void map(Object key, Object value, OutputCollector<Object, Object> output,
        Reporter reporter) throws IOException {
      step.take(key, value, output::collect);
    }
  }
}
