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
 * Recalculate WORKBOOK SUMMARY: calculates the first sheet, and writes the sum of its numeric
 * results and the total length of its text results. It prints its time without the JVM's start.
 */
public final class Recalculate {
  private Recalculate() {}

  public static void main(String[] arguments) throws Exception {
    ZipSecureFile.setMinInflateRatio(0);
    IOUtils.setByteArrayMaxOverride(Integer.MAX_VALUE - 8);
    long start = System.nanoTime();
    long opened;
    double sum = 0;
    long length = 0;
    try (Workbook workbook = WorkbookFactory.create(new File(arguments[0]), null, true)) {
      opened = System.nanoTime();
      FormulaEvaluator evaluator = workbook.getCreationHelper().createFormulaEvaluator();
      for (Row row : workbook.getSheetAt(0)) {
        for (Cell cell : row) {
          if (cell.getCellType() != CellType.FORMULA) {
            continue;
          }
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
      summary.printf(
          Locale.ROOT, "{\"sum\": %s, \"length\": %d, \"calculating\": %f}%n",
          sum, length, (end - opened) / 1e9);
    }
    System.out.printf(Locale.ROOT, "{\"seconds\": %f}%n", (end - start) / 1e9);
  }
}
