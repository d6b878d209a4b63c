#include "workbook/writing/xlsx/sheet_parts.h"

#include <map>

#include "workbook/writing/xlsx/xlsx_writer.h"
#include "workbook/writing/xlsx/xml_text.h"

namespace rowferry::writing {
namespace {

// The size of a default cell. A box is placed by its anchor; its size in points is only a hint.
constexpr int kColumnPoints = 48;
constexpr int kRowPoints = 15;

std::string RangeText(const CellRange& range) {
  const std::string first = range.first.ToString();
  const std::string last = range.last.ToString();
  return first == last ? first : first + ":" + last;
}

std::string ViewXml(int32_t frozen_rows, bool selected) {
  std::string xml = fmt::format(R"(<sheetViews><sheetView{} workbookViewId="0">)",
                                selected ? R"( tabSelected="1")" : "");
  if (frozen_rows > 0) {
    xml += fmt::format(R"(<pane ySplit="{}" topLeftCell="A{}" activePane="bottomLeft" )"
                       R"(state="frozen"/><selection pane="bottomLeft"/>)",
                       frozen_rows, frozen_rows + 1);
  }
  return xml + "</sheetView></sheetViews>";
}

std::string CommentBoxVml(const Comment& comment, size_t shape_id) {
  const CellRange box = comment.Box(kXlsxLimits);
  return fmt::format(
      R"(<v:shape id="_x0000_s{}" type="#_x0000_t202" )"
      R"(style="position:absolute;width:{}pt;height:{}pt;visibility:hidden" fillcolor="#ffffe1" )"
      R"(o:insetmode="auto"><v:fill color2="#ffffe1"/>)"
      R"(<v:shadow on="t" color="black" obscured="t"/><v:path o:connecttype="none"/>)"
      R"(<v:textbox style="mso-direction-alt:auto"><div style="text-align:left"/></v:textbox>)"
      R"(<x:ClientData ObjectType="Note"><x:MoveWithCells/><x:SizeWithCells/>)"
      R"(<x:Anchor>{}, 15, {}, 2, {}, 15, {}, 2</x:Anchor><x:AutoFill>False</x:AutoFill>)"
      R"(<x:Row>{}</x:Row><x:Column>{}</x:Column></x:ClientData></v:shape>)",
      shape_id, comment.columns * kColumnPoints, comment.rows * kRowPoints, box.first.column,
      box.first.row - 1, box.last.column, box.last.row - 1, comment.address.row - 1,
      comment.address.column);
}

}  // namespace

std::string OfficeType(std::string_view name) {
  return fmt::format("application/vnd.openxmlformats-officedocument.{}+xml", name);
}

std::string SheetHeadXml(const SheetLayout& sheet, bool is_first) {
  std::string xml =
      fmt::format(R"({}<worksheet xmlns="{}" xmlns:r="{}"><dimension ref="{}"/>{})"
                  R"(<sheetFormatPr defaultRowHeight="15"/>)",
                  kXmlDeclaration, kMainNamespace, kRelationshipNamespace,
                  sheet.used ? RangeText(*sheet.used) : "A1", ViewXml(sheet.frozen_rows, is_first));
  if (!sheet.widths.empty()) {
    xml += "<cols>";
    for (const auto& [column, width] : sheet.widths) {
      xml += fmt::format(R"(<col min="{0}" max="{0}" width="{1}" customWidth="1"/>)", column + 1,
                         width);
    }
    xml += "</cols>";
  }
  return xml + "<sheetData>";
}

std::string SheetTailXml(const SheetLayout& sheet, size_t relationships) {
  std::string xml = "</sheetData>";
  if (sheet.filter) xml += fmt::format(R"(<autoFilter ref="{}"/>)", RangeText(*sheet.filter));
  xml += R"(<pageMargins left="0.7" right="0.7" top="0.75" bottom="0.75" header="0.3" )"
         R"(footer="0.3"/>)";
  if (!sheet.comments.empty())
    xml += fmt::format(R"(<legacyDrawing r:id="rId{}"/>)", relationships);
  if (sheet.table) xml += R"(<tableParts count="1"><tablePart r:id="rId1"/></tableParts>)";
  return xml + "</worksheet>";
}

std::string TableXml(const TableLayout& table, size_t id) {
  const std::string range = RangeText(table.range);
  std::string xml =
      fmt::format(R"({0}<table xmlns="{1}" id="{2}" name="{3}" displayName="{3}" ref="{4}"{5} )"
                  R"(totalsRowShown="0">)",
                  kXmlDeclaration, kMainNamespace, id, XmlAttribute(table.name), range,
                  table.has_header ? "" : R"( headerRowCount="0")");
  if (table.has_header) xml += fmt::format(R"(<autoFilter ref="{}"/>)", range);
  xml += fmt::format(R"(<tableColumns count="{}">)", table.columns.size());
  for (size_t i = 0; i < table.columns.size(); ++i) {
    xml +=
        fmt::format(R"(<tableColumn id="{}" name="{}"/>)", i + 1, XmlAttribute(table.columns[i]));
  }
  return xml + R"(</tableColumns><tableStyleInfo name="TableStyleMedium2" showFirstColumn="0" )"
               R"(showLastColumn="0" showRowStripes="1" showColumnStripes="0"/></table>)";
}

std::string CommentsXml(std::span<const Comment> comments) {
  std::map<std::string_view, size_t> author_ids;
  std::string xml =
      fmt::format(R"({}<comments xmlns="{}"><authors>)", kXmlDeclaration, kMainNamespace);
  for (const Comment& comment : comments) {
    if (author_ids.emplace(comment.author, author_ids.size()).second) {
      xml += fmt::format("<author>{}</author>", XmlText(comment.author));
    }
  }
  xml += "</authors><commentList>";
  for (const Comment& comment : comments) {
    xml += fmt::format(R"(<comment ref="{}" authorId="{}"><text><t{}>{}</t></text></comment>)",
                       comment.address.ToString(), author_ids[comment.author],
                       HasOuterSpace(comment.text) ? R"( xml:space="preserve")" : "",
                       XmlText(comment.text));
  }
  return xml + "</commentList></comments>";
}

std::string CommentBoxesVml(std::span<const Comment> comments, size_t first_block) {
  std::string blocks = std::to_string(first_block);
  for (size_t i = 1; i <= comments.size() / kShapesPerBlock; ++i) {
    blocks += fmt::format(",{}", first_block + i);
  }
  std::string xml =
      fmt::format(R"(<xml xmlns:v="urn:schemas-microsoft-com:vml" )"
                  R"(xmlns:o="urn:schemas-microsoft-com:office:office" )"
                  R"(xmlns:x="urn:schemas-microsoft-com:office:excel">)"
                  R"(<o:shapelayout v:ext="edit"><o:idmap v:ext="edit" data="{}"/></o:shapelayout>)"
                  R"(<v:shapetype id="_x0000_t202" coordsize="21600,21600" o:spt="202" )"
                  R"(path="m,l,21600r21600,l21600,xe"><v:stroke joinstyle="miter"/>)"
                  R"(<v:path gradientshapeok="t" o:connecttype="rect"/></v:shapetype>)",
                  blocks);
  size_t shape_id = first_block * kShapesPerBlock;
  for (const Comment& comment : comments) xml += CommentBoxVml(comment, ++shape_id);
  return xml + "</xml>";
}

}  // namespace rowferry::writing
