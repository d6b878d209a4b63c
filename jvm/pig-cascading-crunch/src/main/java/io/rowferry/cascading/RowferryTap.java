package io.rowferry.cascading;

import cascading.flow.FlowProcess;
import cascading.scheme.Scheme;
import cascading.scheme.SinkCall;
import cascading.scheme.SourceCall;
import cascading.tap.SinkMode;
import cascading.tap.Tap;
import cascading.tap.TapException;
import cascading.tuple.Fields;
import cascading.tuple.Tuple;
import cascading.tuple.TupleEntry;
import cascading.tuple.TupleEntryCollector;
import cascading.tuple.TupleEntryIterator;
import cascading.tuple.TupleEntrySchemeCollector;
import cascading.tuple.TupleEntrySchemeIterator;
import io.rowferry.internal.Field;
import io.rowferry.internal.Locations;
import io.rowferry.internal.MapWriter;
import io.rowferry.internal.Options;
import io.rowferry.internal.Reader;
import io.rowferry.internal.Storage;
import io.rowferry.internal.Values;
import io.rowferry.internal.hadoop.HadoopStorage;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;

/** A source or sink of local flows, on any location. Only a remote file needs Hadoop's classes. */
public class RowferryTap extends Tap<Properties, Closeable, RowferryTap> {
  private static final long serialVersionUID = 1L;
  private static final Storage STORAGE = () -> new HadoopStorage(new Configuration()).mount();

  private final String location;
  private final Options options;
  private transient MapWriter writer;

  public RowferryTap(String location) {
    this(location, Fields.ALL);
  }

  public RowferryTap(String location, Fields fields) {
    this(location, fields, Collections.emptyMap(), SinkMode.KEEP);
  }

  public RowferryTap(String location, Fields fields, Map<String, String> options, SinkMode mode) {
    super(new Rows(fields), mode);
    this.location = location;
    this.options = Options.of(options);
  }

  @Override
  public String getIdentifier() {
    return Locations.withoutLogin(location);
  }

  @Override
  public TupleEntryIterator openForRead(FlowProcess<? extends Properties> process, Closeable unused)
      throws IOException {
    return new TupleEntrySchemeIterator<Properties, Closeable>(
        process, this, getScheme(), open(), getIdentifier());
  }

  @Override
  public TupleEntryCollector openForWrite(
      FlowProcess<? extends Properties> process, RowferryTap unused) {
    Options writing = isReplace() ? options.with("overwrite", true) : options;
    writer = new MapWriter(location,
        isUpdate() && !Locations.isStore(location) ? writing.with("append", true) : writing,
        STORAGE);
    return new TupleEntrySchemeCollector<Properties, RowferryTap>(
        process, this, getScheme(), this, getIdentifier());
  }

  @Override
  public boolean commitResource(Properties unused) throws IOException {
    try (MapWriter open = writer) {
      if (open != null) {
        if (isReplace()) {
          open.startIfEmpty(namesOf(getSinkFields()));
        }
        open.commit();
      }
    }
    return true;
  }

  @Override
  public boolean rollbackResource(Properties unused) {
    if (writer != null) {
      writer.close();
    }
    return true;
  }

  // The engine makes, keeps or replaces the destination when it commits.

  @Override
  public boolean createResource(Properties unused) {
    return true;
  }

  @Override
  public boolean deleteResource(Properties unused) {
    return true;
  }

  @Override
  public boolean resourceExists(Properties unused) {
    return false;
  }

  @Override
  public long getModifiedTime(Properties unused) {
    return 0;
  }

  private static List<String> namesOf(Fields fields) {
    List<String> names = new ArrayList<>();
    for (int i = 0; fields.isDefined() && i < fields.size(); i++) {
      names.add(fields.get(i).toString());
    }
    return names;
  }

  private Reader open() throws IOException {
    List<String> names = namesOf(getSourceFields());
    return Reader.open(location,
        names.isEmpty() || options.has("columns") ? options : options.withItems("columns", names),
        STORAGE);
  }

  private static final class Rows extends Scheme<Properties, Closeable, RowferryTap, Void, Void> {
    private static final long serialVersionUID = 1L;

    Rows(Fields fields) {
      super(fields.isAll() ? Fields.UNKNOWN : fields, fields);
    }

    @Override
    @SuppressWarnings("rawtypes")
    public Fields retrieveSourceFields(FlowProcess<? extends Properties> process, Tap tap) {
      if (getSourceFields().isUnknown()) {
        try (Reader reader = ((RowferryTap) tap).open()) {
          setSourceFields(new Fields(Field.names(reader.columns()).toArray(new String[0])));
        } catch (IOException failure) {
          throw new TapException(failure.getMessage(), failure);
        }
      }
      return getSourceFields();
    }

    @Override
    public void sourceConfInit(FlowProcess<? extends Properties> process,
        Tap<Properties, Closeable, RowferryTap> tap, Properties unused) {}

    @Override
    public void sinkConfInit(FlowProcess<? extends Properties> process,
        Tap<Properties, Closeable, RowferryTap> tap, Properties unused) {}

    @Override
    public boolean source(FlowProcess<? extends Properties> process,
        SourceCall<Void, Closeable> call) throws IOException {
      Reader reader = (Reader) call.getInput();
      if (!reader.nextRow()) {
        return false;
      }
      call.getIncomingEntry().setTuple(new Tuple(
          reader.vectors().stream().map(vector -> Values.get(vector, reader.row())).toArray()));
      return true;
    }

    @Override
    public void sink(FlowProcess<? extends Properties> process, SinkCall<Void, RowferryTap> call)
        throws IOException {
      TupleEntry entry = call.getOutgoingEntry();
      Map<String, Object> row = new LinkedHashMap<>();
      for (int i = 0; i < entry.size(); i++) {
        row.put(entry.getFields().isDefined() ? entry.getFields().get(i).toString() : "f" + i,
            entry.getObject(i));
      }
      call.getOutput().writer.write(row);
    }
  }
}
