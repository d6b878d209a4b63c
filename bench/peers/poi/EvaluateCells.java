import com.google.gson.Gson;
import java.io.File;
import java.io.FileInputStream;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.poi.openxml4j.util.ZipSecureFile;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellValue;
import org.apache.poi.ss.usermodel.FormulaError;
import org.apache.poi.ss.usermodel.FormulaEvaluator;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.poi.ss.util.CellReference;

/**
 * EvaluateCells JOBS RESULTS: for each workbook of the JSON file JOBS, the results of the cells
 * that it lists, or null if the workbook does not open. A cell that throws has the result null.
 */
public final class EvaluateCells {
  private EvaluateCells() {}

  /** A cell is its sheet and its address. Those that are frozen keep their stored results. */
  private static final class Job {
    String file;
    String password;
    List<List<String>> cells;
    List<List<String>> frozen;
  }

  public static void main(String[] arguments) throws Exception {
    ZipSecureFile.setMinInflateRatio(0);
    Gson gson = new Gson().newBuilder().serializeSpecialFloatingPointValues().create();
    List<List<Object>> results = new ArrayList<>();
    for (Job job : gson.fromJson(Files.readString(Path.of(arguments[0])), Job[].class)) {
      try (InputStream content = new FileInputStream(new File(job.file));
          Workbook workbook = WorkbookFactory.create(content, job.password)) {
        results.add(evaluate(workbook, job));
      } catch (Exception unreadable) {
        results.add(null);
      }
    }
    Files.writeString(Path.of(arguments[1]), gson.toJson(results));
  }

  private static List<Object> evaluate(Workbook workbook, Job job) {
    for (List<String> place : job.frozen) {
      Cell cell = find(workbook, place);
      if (!cell.isPartOfArrayFormulaGroup()) {
        cell.removeFormula();
      }
    }
    FormulaEvaluator evaluator = workbook.getCreationHelper().createFormulaEvaluator();
    evaluator.setIgnoreMissingWorkbooks(true);
    List<Object> results = new ArrayList<>();
    for (List<String> place : job.cells) {
      try {
        results.add(plain(evaluator.evaluate(find(workbook, place))));
      } catch (RuntimeException | StackOverflowError failure) {
        results.add(null);
      }
    }
    return results;
  }

  private static Cell find(Workbook workbook, List<String> place) {
    CellReference address = new CellReference(place.get(1));
    return workbook.getSheet(place.get(0)).getRow(address.getRow()).getCell(address.getCol());
  }

  private static Object plain(CellValue value) {
    return switch (value.getCellType()) {
      case NUMERIC -> value.getNumberValue();
      case BOOLEAN -> value.getBooleanValue();
      case ERROR -> Map.of("error", FormulaError.forInt(value.getErrorValue()).getString());
      default -> value.getStringValue();
    };
  }
}
