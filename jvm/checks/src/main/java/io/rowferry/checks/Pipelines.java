package io.rowferry.checks;

import cascading.flow.local.LocalFlowConnector;
import cascading.pipe.Pipe;
import cascading.scheme.local.TextDelimited;
import cascading.tap.SinkMode;
import cascading.tap.Tap;
import cascading.tap.local.FileTap;
import cascading.tuple.Fields;
import com.fasterxml.jackson.databind.JsonNode;
import io.rowferry.cascading.RowferryTap;
import io.rowferry.crunch.RowferrySource;
import io.rowferry.crunch.RowferryTarget;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.avro.util.Utf8;
import org.apache.crunch.MapFn;
import org.apache.crunch.PCollection;
import org.apache.crunch.impl.mr.MRPipeline;
import org.apache.crunch.types.PType;
import org.apache.crunch.types.avro.Avros;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Writable;
import org.apache.pig.PigServer;
import org.apache.pig.backend.executionengine.ExecJob;

/** Runs Pig scripts, Cascading flows and Crunch pipelines, each on its local runner. */
public final class Pipelines {
  private Pipelines() {}

  public static void main(String[] unused) throws IOException {
    Driver.serve(request
        -> request.has("pig")       ? pig(request)
            : request.has("crunch") ? crunch(request)
                                    : cascading(request));
  }

  private static Object pig(JsonNode request) throws IOException {
    PigServer pig = new PigServer("local");
    pig.setBatchOn();
    pig.registerScript(
        new ByteArrayInputStream(request.get("pig").asText().getBytes(StandardCharsets.UTF_8)));
    for (ExecJob job : pig.executeBatch()) {
      if (job.getStatus() != ExecJob.JOB_STATUS.COMPLETED) {
        throw new IOException("the job failed", job.getException());
      }
    }
    return null;
  }

  private static Object cascading(JsonNode request) {
    String[] fields = Driver.JSON.convertValue(request.get("fields"), String[].class);
    Tap<?, ?, ?> to = tap(
        request.get("to").asText(), fields.length == 0 ? Fields.ALL : new Fields(fields), request);
    new LocalFlowConnector()
        .connect(tap(request.get("from").asText(), Fields.ALL, request), to, new Pipe("copy"))
        .complete();
    return null;
  }

  /** Cascading's own tap serves files that end in ".dat". */
  private static Tap<?, ?, ?> tap(String location, Fields fields, JsonNode request) {
    if (location.endsWith(".dat")) {
      return new FileTap(new TextDelimited(true, "\t"), location);
    }
    return fields.isAll() && !request.get("to").asText().equals(location)
        ? new RowferryTap(location)
        : new RowferryTap(location, fields, Driver.texts(request.path("options")),
              SinkMode.valueOf(request.path("mode").asText("KEEP")));
  }

  private static Object crunch(JsonNode request) throws Exception {
    return crunch(request, Class.forName(request.get("crunch").asText()));
  }

  private static <T> Object crunch(JsonNode request, Class<T> type) throws IOException {
    Configuration settings = new Configuration();
    settings.set("crunch.tmp.dir", System.getProperty("java.io.tmpdir"));
    MRPipeline pipeline = new MRPipeline(Pipelines.class, settings);
    PCollection<T> objects =
        pipeline.read(new RowferrySource<>(request.get("from").asText(), type));
    PType<T> own = type == Reflected.class ? Avros.reflects(type) : objects.getPType();
    objects.parallelDo(new Checked<>(type), own)
        .write(
            new RowferryTarget(request.get("to").asText(), Driver.texts(request.path("options"))));
    if (!pipeline.done().succeeded()) {
      throw new IOException("the pipeline failed");
    }
    return null;
  }

  private static final class Checked<T> extends MapFn<T, T> {
    private static final long serialVersionUID = 1L;

    private final Class<T> type;

    Checked(Class<T> type) {
      this.type = type;
    }

    @Override
    public T map(T object) {
      return type.cast(object);
    }
  }

  /** For Avro's reflection. */
  public static class Reflected {
    private String name;
    private long plays;
  }

  /** A bean, like the one in ES-Hadoop's README. */
  public static final class Bean extends Reflected implements Writable {
    @Override
    public void write(DataOutput out) {}

    @Override
    public void readFields(DataInput in) {}
  }

  /** As Avro's compiler writes them. */
  public static final class Specific extends SpecificRecordBase {
    private static final long serialVersionUID = 1L;

    private CharSequence name;
    private long plays;

    public void setName(CharSequence given) {
      name = new Utf8(given.toString());
    }

    @Override
    public Schema getSchema() {
      return SchemaBuilder.record("Specific")
          .fields()
          .requiredString("name")
          .requiredLong("plays")
          .endRecord();
    }

    @Override
    public Object get(int field) {
      return field == 0 ? name : (Object) plays;
    }

    @Override
    public void put(int field, Object value) {
      name = field == 0 ? (CharSequence) value : name;
      plays = field == 1 ? (Long) value : plays;
    }
  }
}
