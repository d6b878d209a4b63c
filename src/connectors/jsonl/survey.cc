#include "connectors/jsonl/survey.h"

#include "core/text.h"
#include "text/text_table.h"

namespace rowferry::jsonl {
namespace {

// Null if the table would be too wide.
Shape* ShapeOf(std::string_view name, size_t& position, Survey& survey) {
  position = survey.names.Find(name, position);
  if (position == MemberNames::kMissing) {
    if (survey.shapes.size() == kMostTextColumns) return nullptr;
    position = survey.names.Add(name);
    survey.shapes.emplace_back();
  }
  return &survey.shapes[position++];
}

Error TooWide() {
  return DataError("the objects have more than {}", Counted(kMostTextColumns, "different name"))
      .Remedy("keep data in values, not in the names of members");
}

Status ReadRejectNote(const JsonValue& note, Survey& survey) {
  const JsonValue& version = *note.Find("version");
  if (version.text != "1") {
    return DataError("the reject file has version {}, and this rowferry reads version 1",
                     Printable(version.ToJson()))
        .Remedy("use the rowferry that wrote it");
  }
  const JsonValue* types = note.Find("types");
  if (types == nullptr) return Status::OK();
  for (const JsonValue& type : *types) {
    const auto known = survey.recorded_types.find(type.key);
    if (known == survey.recorded_types.end()) survey.recorded_types.emplace(type.key, type.text);
  }
  return Status::OK();
}

Status AddRow(const JsonValue& row, int64_t line, Survey& survey) {
  size_t position = 0;
  for (const JsonValue& member : row) {
    if (IsRejectNote(member)) {
      ARROW_RETURN_NOT_OK(ReadRejectNote(member, survey));
    } else if (Shape* shape = ShapeOf(member.key, position, survey)) {
      shape->Add(member, line);
    } else {
      return TooWide();
    }
  }
  return Status::OK();
}

Result<Survey> SurveyBlock(const TextBlock& block, Framing framing) {
  ARROW_RETURN_NOT_OK(CheckEncoding(block));
  Survey survey{.bytes = std::ssize(block.text())};
  RecordScanner records(block, framing);
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const bool found, records.Next());
    if (!found) return survey;
    ++survey.rows;
    // The second pass rejects what is not an object.
    const Result<const JsonValue*> row = records.Parse();
    if (!row.ok()) continue;
    if (const Status added = AddRow(**row, records.line(), survey); !added.ok()) {
      return At({.row = records.line(), .row_is_line = true}, added);
    }
  }
}

Status Merge(Survey part, Survey& whole) {
  size_t position = 0;
  for (size_t i = 0; i < part.shapes.size(); ++i) {
    Shape* shape = ShapeOf(part.names.names()[i], position, whole);
    if (shape == nullptr) return TooWide();
    shape->Merge(part.shapes[i]);
  }
  whole.recorded_types.merge(part.recorded_types);
  whole.rows += part.rows;
  whole.bytes += part.bytes;
  return Status::OK();
}

}  // namespace

bool IsRejectNote(const JsonValue& member) {
  return member.key == kRejectMember && member.Find("version") != nullptr;
}

Result<Survey> Survey::Of(InputFile& file, size_t files, Context& context) {
  ARROW_RETURN_NOT_OK(SpoolIfPipe(file));
  ARROW_ASSIGN_OR_RAISE(const auto reader, TextBlockReader::Open(file, "", context));
  ARROW_ASSIGN_OR_RAISE(const Framing framing, FindFraming(*reader));
  Survey whole;
  ARROW_RETURN_NOT_OK(ForEachBlock<Survey>(
      *reader, [framing](std::string_view text) { return CutAfterLastRecord(text, framing); },
      files, context, [framing](const TextBlock& block) { return SurveyBlock(block, framing); },
      [&whole](Survey part) { return Merge(std::move(part), whole); }));
  for (Shape& shape : whole.shapes) shape.SetLocation(file.path());
  return whole;
}

}  // namespace rowferry::jsonl
