#include "workbook/xlsx/xlsx_workbook.h"

#include <algorithm>
#include <unordered_map>

#include "core/text.h"
#include "workbook/xlsx/sheet_reader.h"
#include "workbook/xlsx/strings_reader.h"
#include "workbook/xlsx/utf8_stream.h"
#include "workbook/xlsx/xml_cursor.h"
#include "workbook/zip/package.h"

namespace rowferry {
namespace {

std::vector<FormatKind> FormatsOfStyles(pugi::xml_node style_sheet) {
  std::unordered_map<int64_t, FormatKind> declared;
  for (const pugi::xml_node format : Child(style_sheet, "numFmts").children()) {
    declared[Attribute(format, "numFmtId").as_llong()] =
        KindOfFormat(Attribute(format, "formatCode").value());
  }
  std::vector<FormatKind> formats;
  for (pugi::xml_node style : Child(style_sheet, "cellXfs").children()) {
    if (LocalName(style) == "AlternateContent") style = Child(Child(style, "Fallback"), "xf");
    if (LocalName(style) != "xf") continue;
    const int64_t id = Attribute(style, "numFmtId").as_llong();
    const auto found = declared.find(id);
    formats.push_back(found == declared.end() ? KindOfBuiltInFormat(id) : found->second);
  }
  return formats;
}

Error Unreadable(std::string_view what) {
  return DataError("this is {}, which rowferry cannot read", what).Remedy("save it as xlsx");
}

class XlsxWorkbook final : public Workbook {
 public:
  XlsxWorkbook(std::unique_ptr<ZipArchive> zip, Context& context)
      : context_(context), zip_(std::move(zip)), decoding_(context.pool()) {}

  Status Load() {
    ARROW_ASSIGN_OR_RAISE(const auto roots, ReadRelationships(*zip_, ""));
    const std::string main_part = PartOfKind(*zip_, roots, "officeDocument", "xl/workbook.xml");
    if (main_part.ends_with(".bin")) return Unreadable("an xlsb workbook");
    if (main_part.empty() && zip_->Has("content.xml")) return Unreadable("an OpenDocument file");
    if (main_part.empty()) return DataError("this zip archive is not a workbook");
    ARROW_ASSIGN_OR_RAISE(const pugi::xml_document document, ReadSmallPart(*zip_, main_part));
    const pugi::xml_node book = document.document_element();
    if (LocalName(book) != "workbook") return DataError("this Office document is not a workbook");
    if (Attribute(Child(book, "workbookPr"), "date1904").as_bool())
      date_system_ = DateSystem::k1904;

    ARROW_ASSIGN_OR_RAISE(const auto relationships, ReadRelationships(*zip_, main_part));
    ARROW_RETURN_NOT_OK(ListSheets(book, relationships));
    const std::string styles = PartOfKind(*zip_, relationships, "styles", "xl/styles.xml");
    if (!styles.empty()) {
      ARROW_ASSIGN_OR_RAISE(const pugi::xml_document style_sheet, ReadSmallPart(*zip_, styles));
      formats_ = FormatsOfStyles(style_sheet.document_element());
    }
    return StartStrings(PartOfKind(*zip_, relationships, "sharedStrings", "xl/sharedStrings.xml"));
  }

  [[nodiscard]] std::string_view format() const override { return "xlsx"; }
  [[nodiscard]] const std::vector<SheetInfo>& sheets() const override { return sheets_; }
  [[nodiscard]] DateSystem date_system() const override { return date_system_; }

  Result<std::unique_ptr<BlockReader>> ReadSheet(size_t index, SheetExtras /*extras*/) override {
    if (sheet_parts_[index].empty()) {
      return DataError("the workbook is damaged: it does not say where the sheet is stored");
    }
    ARROW_ASSIGN_OR_RAISE(auto part, OpenXml(sheet_parts_[index]));
    return MakeSheetReader(std::move(part), {formats_, date_system_}, context_);
  }

  Result<std::shared_ptr<const SharedStrings>> Strings() override {
    if (!decoding_.empty()) strings_status_ = decoding_.Pop();
    ARROW_RETURN_NOT_OK(strings_status_);
    return strings_;
  }

 private:
  Result<std::unique_ptr<ByteStream>> OpenXml(const std::string& name) {
    ARROW_ASSIGN_OR_RAISE(auto part, zip_->OpenPart(name));
    return AsUtf8(std::move(part));
  }

  Status ListSheets(pugi::xml_node book, const std::vector<Relationship>& relationships) {
    std::unordered_map<std::string_view, const Relationship*> by_id;
    for (const Relationship& relationship : relationships) by_id[relationship.id] = &relationship;
    for (const pugi::xml_node sheet : Child(book, "sheets").children()) {
      if (LocalName(sheet) != "sheet") continue;
      const std::string_view id = Attribute(sheet, "id").value();
      const std::string_view state = Attribute(sheet, "state").value();
      const bool hidden = state == "hidden" || state == "veryHidden";
      const Relationship* target = by_id.contains(id) ? by_id[id] : nullptr;
      // Modules of old macros are listed as hidden sheets that lead nowhere.
      if (target != nullptr ? target->kind == "chartsheet" : id.empty() && hidden) continue;
      sheets_.push_back({TextOf(Attribute(sheet, "name").value()), hidden});
      sheet_parts_.push_back(target != nullptr ? target->part : "");
    }
    return Status::OK();
  }

  Status StartStrings(const std::string& name) {
    std::unique_ptr<ByteStream> part;
    if (!name.empty()) {
      ARROW_ASSIGN_OR_RAISE(part, OpenXml(name));
    }
    const int64_t bytes = part ? part->most_bytes_left() : 0;
    strings_ = std::make_shared<SharedStrings>(bytes, context_);
    if (bytes == 0) return Status::OK();
    decoding_.Push([this, part = std::move(part)]() mutable {
      return ReadSharedStrings(std::move(part), *strings_, context_);
    });
    return Status::OK();
  }

  Context& context_;
  std::unique_ptr<ZipArchive> zip_;
  std::vector<SheetInfo> sheets_;
  std::vector<std::string> sheet_parts_;
  std::vector<FormatKind> formats_;
  DateSystem date_system_ = DateSystem::k1900;
  std::shared_ptr<SharedStrings> strings_;
  Status strings_status_;
  TaskQueue<Status> decoding_;
};

}  // namespace

Result<std::unique_ptr<Workbook>> OpenXlsx(std::shared_ptr<arrow::io::RandomAccessFile> file,
                                           Context& context) {
  ARROW_ASSIGN_OR_RAISE(auto zip,
                        ZipArchive::Open(std::move(file), context.options().Integer(kMaxPartSize)));
  auto workbook = std::make_unique<XlsxWorkbook>(std::move(zip), context);
  ARROW_RETURN_NOT_OK(workbook->Load());
  return workbook;
}

}  // namespace rowferry
