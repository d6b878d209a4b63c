import java.io.File;
import java.io.PrintWriter;
import java.util.Locale;
import org.apache.poi.openxml4j.util.ZipSecureFile;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.CellValue;
import org.apache.poi.ss.usermodel.FormulaEvaluator;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.poi.util.IOUtils;

/**
 * Recalculate WORKBOOK SUMMARY SECONDS: calculates the first sheet for at most so long, and writes
 * the sum of its numeric results and the total length of its text results. It prints its time
 * without the JVM's start.
 */
public final class Recalculate {
  private Recalculate() {}

  public static void main(String[] arguments) throws Exception {
    ZipSecureFile.setMinInflateRatio(0);
    IOUtils.setByteArrayMaxOverride(Integer.MAX_VALUE - 8);
    long start = System.nanoTime();
    long formulas = 0;
    boolean stopped = false;
    double sum = 0;
    long length = 0;
    try (Workbook workbook = WorkbookFactory.create(new File(arguments[0]), null, true)) {
      long deadline = System.nanoTime() + Long.parseLong(arguments[2]) * 1_000_000_000;
      FormulaEvaluator evaluator = workbook.getCreationHelper().createFormulaEvaluator();
      for (Row row : workbook.getSheetAt(0)) {
        stopped = System.nanoTime() > deadline;
        if (stopped) {
          break;
        }
        for (Cell cell : row) {
          if (cell.getCellType() != CellType.FORMULA) {
            continue;
          }
          formulas++;
          CellValue value = evaluator.evaluate(cell);
          if (value.getCellType() == CellType.STRING) {
            length += value.getStringValue().length();
          } else {
            sum += value.getNumberValue();
          }
        }
      }
    }
    long end = System.nanoTime();
    try (PrintWriter summary = new PrintWriter(arguments[1], "UTF-8")) {
      summary.printf(Locale.ROOT,
          "{\"sum\": %s, \"length\": %d, \"formulas\": %d, \"stopped\": %b}%n", sum, length,
          formulas, stopped);
    }
    System.out.printf(Locale.ROOT, "{\"seconds\": %f}%n", (end - start) / 1e9);
  }
}
