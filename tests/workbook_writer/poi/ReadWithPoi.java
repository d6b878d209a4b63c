import com.google.gson.GsonBuilder;
import java.io.File;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.poi.hssf.usermodel.HSSFSheet;
import org.apache.poi.hssf.usermodel.HSSFWorkbook;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.ss.usermodel.Cell;
import org.apache.poi.ss.usermodel.CellType;
import org.apache.poi.ss.usermodel.ClientAnchor;
import org.apache.poi.ss.usermodel.DateUtil;
import org.apache.poi.ss.usermodel.Row;
import org.apache.poi.ss.usermodel.Sheet;
import org.apache.poi.ss.usermodel.Workbook;
import org.apache.poi.ss.usermodel.WorkbookFactory;
import org.apache.poi.xssf.usermodel.XSSFWorkbook;
import org.apache.xmlbeans.XmlError;
import org.apache.xmlbeans.XmlObject;
import org.apache.xmlbeans.XmlOptions;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.CommentsDocument;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.SstDocument;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.StyleSheetDocument;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.TableDocument;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.WorkbookDocument;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.WorksheetDocument;

/**
 * Prints a line of JSON for each workbook: what Apache POI finds in it, and what the OOXML schemas
 * say of it.
 */
public class ReadWithPoi {
  public static void main(String[] arguments) throws Exception {
    for (String path : arguments) {
      System.out.println(new GsonBuilder().create().toJson(read(path)));
    }
  }

  static Map<String, Object> read(String path) throws Exception {
    Map<String, Object> facts = new HashMap<>();
    try (Workbook book = WorkbookFactory.create(new File(path), null, true)) {
      List<Object> sheets = new ArrayList<>();
      book.forEach(sheet -> sheets.add(describe(sheet)));
      facts.put("sheets", sheets);
      if (book instanceof XSSFWorkbook xlsx) {
        facts.put("properties", properties(xlsx));
        facts.put("schema_faults", validate(xlsx));
      } else {
        facts.put("properties", properties((HSSFWorkbook) book));
      }
    }
    return facts;
  }

  static Map<String, Object> describe(Sheet sheet) {
    List<Object> cells = new ArrayList<>();
    Map<String, String> formulas = new HashMap<>();
    for (Row row : sheet) {
      for (Cell cell : row) {
        cells.add(describe(cell));
        if (cell.getCellType() == CellType.FORMULA) {
          formulas.put(cell.getAddress().formatAsString(), cell.getCellFormula());
        }
      }
    }
    Map<String, Object> comments = new HashMap<>();
    sheet.getCellComments().forEach((address, comment) -> {
      ClientAnchor box = comment.getClientAnchor();
      comments.put(address.formatAsString(),
          List.of(comment.getString().getString(), comment.getAuthor(),
              box.getCol2() - box.getCol1(), box.getRow2() - box.getRow1()));
    });
    int shapes = 0;
    if (sheet.getDrawingPatriarch() != null) {
      for (Object shape : sheet.getDrawingPatriarch()) {
        shapes++;
      }
    }
    List<Object> lists = new ArrayList<>();
    for (var validation : sheet.getDataValidations()) {
      String[] choices = validation.getValidationConstraint().getExplicitListValues();
      List<String> list = new ArrayList<>(List.of(choices == null ? new String[0] : choices));
      list.add(0, validation.getRegions().getCellRangeAddress(0).formatAsString());
      lists.add(list);
    }
    String printed =
        sheet.getRepeatingRows() == null ? "" : sheet.getRepeatingRows().formatAsString();
    return Map.of("cells", cells, "formulas", formulas, "comments", comments, "shapes", shapes,
        "lists", lists, "conditions", conditions(sheet), "printed_rows", printed);
  }

  /** The range and the fill of each conditional format of an xls sheet. */
  static List<Object> conditions(Sheet sheet) {
    List<Object> found = new ArrayList<>();
    if (!(sheet instanceof HSSFSheet xls)) {
      return found;
    }
    var formats = xls.getSheetConditionalFormatting();
    for (int i = 0; i < formats.getNumConditionalFormattings(); i++) {
      var format = formats.getConditionalFormattingAt(i);
      var fill = format.getRule(0).getPatternFormatting();
      found.add(List.of(format.getFormattingRanges()[0].formatAsString(),
          fill == null ? "" : fill.getFillBackgroundColorColor().getHexString()));
    }
    return found;
  }

  static List<Object> describe(Cell cell) {
    Object value =
        switch (cell.getCellType() == CellType.FORMULA ? cell.getCachedFormulaResultType()
                                                       : cell.getCellType()) {
          case NUMERIC -> cell.getNumericCellValue();
          case BOOLEAN -> cell.getBooleanCellValue();
          case STRING -> cell.getStringCellValue();
          default -> cell.toString();
        };
    String moment = value instanceof Double && DateUtil.isCellDateFormatted(cell)
        ? cell.getLocalDateTimeCellValue().toString()
        : "";
    String format = cell.getCellStyle().getDataFormatString();
    return List.of(cell.getRowIndex(), cell.getColumnIndex(), value, format, moment);
  }

  static Map<String, Object> properties(XSSFWorkbook book) {
    var core = book.getProperties().getCoreProperties();
    var app = book.getProperties().getExtendedProperties();
    Map<String, Object> found = new HashMap<>();
    found.put("title", core.getTitle());
    found.put("subject", core.getSubject());
    found.put("creator", core.getCreator());
    found.put("keywords", core.getKeywords());
    found.put("description", core.getDescription());
    found.put("lastmodifiedbyuser", core.getLastModifiedByUser());
    found.put("revision", core.getRevision());
    found.put("created", instant(core.getCreated()));
    found.put("modified", instant(core.getModified()));
    found.put("lastprinted", instant(core.getLastPrinted()));
    found.put("category", core.getCategory());
    found.put("contentstatus", core.getContentStatus());
    found.put("contenttype", core.getContentType());
    found.put("identifier", core.getIdentifier());
    found.put("applicationname", app.getApplication());
    found.put("template", app.getTemplate());
    found.put("company", app.getCompany());
    found.put("manager", app.getManager());
    found.put("edittime", app.getTotalTime());
    found.put("pagecount", app.getPages());
    found.put("wordcount", app.getWords());
    found.put("charcount", app.getCharacters());
    found.put("security", app.getUnderlyingProperties().getDocSecurity());
    var custom = book.getProperties().getCustomProperties().getUnderlyingProperties();
    custom.getPropertyList().forEach(p -> found.put("custom." + p.getName(), p.getLpwstr()));
    return found;
  }

  static Map<String, Object> properties(HSSFWorkbook book) {
    var summary = book.getSummaryInformation();
    var document = book.getDocumentSummaryInformation();
    Map<String, Object> found = new HashMap<>();
    found.put("title", summary.getTitle());
    found.put("subject", summary.getSubject());
    found.put("creator", summary.getAuthor());
    found.put("keywords", summary.getKeywords());
    found.put("description", summary.getComments());
    found.put("lastmodifiedbyuser", summary.getLastAuthor());
    found.put("revision", summary.getRevNumber());
    found.put("created", instant(summary.getCreateDateTime()));
    found.put("modified", instant(summary.getLastSaveDateTime()));
    found.put("lastprinted", instant(summary.getLastPrinted()));
    found.put("category", document.getCategory());
    found.put("contentstatus", document.getContentStatus());
    found.put("contenttype", document.getContentType());
    found.put("applicationname", summary.getApplicationName());
    found.put("template", summary.getTemplate());
    found.put("company", document.getCompany());
    found.put("manager", document.getManager());
    found.put("edittime", summary.getEditTime() / 600_000_000); // From units of 100 ns.
    found.put("pagecount", summary.getPageCount());
    found.put("wordcount", summary.getWordCount());
    found.put("charcount", summary.getCharCount());
    found.put("security", summary.getSecurity());
    var custom = document.getCustomProperties();
    if (custom != null) {
      custom.forEach((name, value) -> found.put("custom." + name, value));
    }
    return found;
  }

  static String instant(Date date) {
    return date == null ? null : date.toInstant().toString();
  }

  /** The faults of each part that has a schema. */
  static Map<String, List<String>> validate(XSSFWorkbook book) throws Exception {
    Map<String, List<String>> faults = new HashMap<>();
    for (PackagePart part : book.getPackage().getParts()) {
      XmlObject document = parse(part);
      if (document != null) {
        List<XmlError> errors = new ArrayList<>();
        document.validate(new XmlOptions().setErrorListener(errors));
        faults.put(part.getPartName().getName(), errors.stream().map(Object::toString).toList());
      }
    }
    return faults;
  }

  static XmlObject parse(PackagePart part) throws Exception {
    var factory = switch (part.getContentType().replaceAll(".*\\.|\\+xml", "")) {
      case "main" -> WorkbookDocument.Factory;
      case "worksheet" -> WorksheetDocument.Factory;
      case "styles" -> StyleSheetDocument.Factory;
      case "sharedStrings" -> SstDocument.Factory;
      case "table" -> TableDocument.Factory;
      case "comments" -> CommentsDocument.Factory;
      case "chart" -> org.openxmlformats.schemas.drawingml.x2006.chart.ChartSpaceDocument.Factory;
      case "extended-properties" ->
        org.openxmlformats.schemas.officeDocument.x2006.extendedProperties.PropertiesDocument
            .Factory;
      case "custom-properties" ->
        org.openxmlformats.schemas.officeDocument.x2006.customProperties.PropertiesDocument.Factory;
      default -> null;
    };
    if (factory == null) {
      return null;
    }
    try (InputStream content = part.getInputStream()) {
      return factory.parse(content);
    }
  }
}
