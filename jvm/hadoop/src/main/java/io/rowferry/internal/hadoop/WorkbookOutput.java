package io.rowferry.internal.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.rowferry.hadoop.SpreadSheetCellDAO;
import io.rowferry.internal.Column;
import io.rowferry.internal.Field;
import io.rowferry.internal.Options;
import io.rowferry.internal.Workers;
import io.rowferry.internal.Writer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.ArrayWritable;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.io.compress.CompressionCodec;
import org.apache.hadoop.io.compress.DefaultCodec;
import org.apache.hadoop.io.compress.GzipCodec;
import org.apache.hadoop.mapred.RecordWriter;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.util.ReflectionUtils;

/** Writes cells, or arrays of them, to one workbook. */
public final class WorkbookOutput<V extends Writable> implements RecordWriter<NullWritable, V> {
  private static final String COMPRESS = "mapreduce.output.fileoutputformat.compress";
  private static final Pattern EXPONENT = Pattern.compile("[+-]?\\d\\d?");
  private static final byte[] TEXT = "text".getBytes(UTF_8);
  private static final byte[] NUMBER = "number".getBytes(UTF_8);
  private static final byte[] BOOL = "bool".getBytes(UTF_8);

  private final Writer writer;
  private final List<Column> columns;

  public WorkbookOutput(Path file, Configuration job) throws IOException {
    List<Field> fields = new ArrayList<>();
    for (String name : "sheet address comment type value formula".split(" ")) {
      fields.add(Field.of(name, Field.Kind.STRING));
    }
    writer = open(file, fields, options(job).with("out-cells", true), job);
    columns = writer.columns();
  }

  /** HadoopOffice's keys for writing, with its defaults. */
  public static Options options(Configuration job) throws IOException {
    Map<String, String> keys = JobKeys.foreignKeys(job, "");
    keys.keySet().removeIf(key -> key.matches("(?i)hadoopoffice\\.read\\..*"));
    keys.putAll(job.getPropsWithPrefix(JobKeys.WRITE));
    Options options = JobKeys.options(keys, job).with("compat", "hadoopoffice");
    String mimeType = String.valueOf(options.defined("hadoopoffice.write.mimetype"));
    boolean isBinary = mimeType.contains("ms-excel") && !mimeType.contains("openxml");
    return options.withDefault("to", isBinary ? "xls" : "xlsx");
  }

  public static Writer open(Path file, List<Field> fields, Options options, Configuration job)
      throws IOException {
    file.getFileSystem(job).mkdirs(file.getParent());
    HadoopStorage storage = new HadoopStorage(job);
    return Writer.open(
        HadoopStorage.qualify(file, job), fields, Workers.options(options, storage), storage);
  }

  /** Such as ".xlsx.gz". The engine compresses by the name. */
  public static String extension(Configuration job) throws IOException {
    String extension = "." + options(job).get("to");
    if (!job.getBoolean(COMPRESS, false)) {
      return extension;
    }
    Class<? extends CompressionCodec> codec =
        job.getClass(COMPRESS + ".codec", GzipCodec.class, CompressionCodec.class);
    String suffix = ReflectionUtils.newInstance(codec, job).getDefaultExtension();
    if (codec == DefaultCodec.class) {
      // Hadoop's own settings name it. It is gzip without the header that other programs need.
      suffix = ".gz";
    } else if (!suffix.matches("\\.(gz|bz2|zst)")) {
      throw new IOException("a workbook cannot be compressed with " + codec.getSimpleName()
          + "; set " + COMPRESS + ".codec to GzipCodec, BZip2Codec or ZStandardCodec");
    }
    return extension + suffix;
  }

  @Override
  public void write(NullWritable key, V value) throws IOException {
    if (value instanceof ArrayWritable) {
      for (Writable cell : ((ArrayWritable) value).get()) {
        add((SpreadSheetCellDAO) cell);
      }
    } else {
      add((SpreadSheetCellDAO) value);
    }
  }

  @Override
  public void close(Reporter reporter) throws IOException {
    writer.commit();
  }

  public void abort() {
    writer.close();
  }

  /** HadoopOffice has no cells for numbers and booleans, so its users give them as formulas. */
  private void add(SpreadSheetCellDAO cell) throws IOException {
    if (cell == null) {
      return;
    }
    String formula = cell.getFormula() == null ? "" : cell.getFormula();
    byte[] type = formula.isEmpty() ? TEXT
        : isNumber(formula)         ? NUMBER
        : isBoolean(formula)        ? BOOL
                                    : null;
    addText(0, cell.getSheetName());
    addText(1, cell.getAddress());
    addText(2, cell.getComment());
    if (type == null) {
      columns.get(3).addNull();
    } else {
      columns.get(3).addBytes(type);
    }
    addText(4, type == TEXT ? cell.getFormattedValue() : type == null ? null : formula);
    addText(5, type == null ? formula : null);
    writer.endRow();
  }

  private void addText(int column, String text) {
    if (text == null || text.isEmpty()) {
      columns.get(column).addNull();
    } else {
      columns.get(column).addBytes(text.getBytes(UTF_8));
    }
  }

  private static boolean isBoolean(String formula) {
    return formula.equalsIgnoreCase("true") || formula.equalsIgnoreCase("false");
  }

  /** Any other spelling stays a formula, with the same result. */
  private static boolean isNumber(String formula) {
    int digits = 0;
    int points = 0;
    for (int i = formula.charAt(0) == '-' ? 1 : 0; i < formula.length(); i++) {
      char each = formula.charAt(i);
      if (each >= '0' && each <= '9') {
        digits++;
      } else if (digits > 0 && (each == 'e' || each == 'E')) {
        return EXPONENT.matcher(formula).region(i + 1, formula.length()).matches();
      } else if (each != '.' || digits == 0 || ++points > 1) {
        return false;
      }
    }
    return digits > 0 && !formula.endsWith(".");
  }
}
