#include "workbook/formats/xlsx/read/parts.h"

#include <arrow/buffer.h>
#include <simdutf.h>

#include "workbook/containers/xml/xml_cursor.h"

namespace rowferry {
namespace {

constexpr size_t kShortestString = std::string_view("<si/>").size();

struct ScannedStrings {
  std::unique_ptr<arrow::Buffer> memory;
  std::string_view bytes;
  std::span<const uint32_t> ends;
  bool ended = false;
  int64_t max_bytes_left = 0;
};

Result<ScannedStrings> ScanStrings(const XmlChunk& chunk, const ScanKernel& kernel) {
  const size_t max_strings = (chunk.xml.size() / kShortestString) + 1;
  ScannedStrings result{.max_bytes_left = chunk.max_bytes_left};
  ARROW_ASSIGN_OR_RAISE(result.memory,
                        arrow::AllocateBuffer((max_strings * sizeof(uint32_t)) + chunk.xml.size() +
                                              XmlChunk::kPadding));
  auto* ends = result.memory->mutable_data_as<uint32_t>();
  char* text = reinterpret_cast<char*>(ends + max_strings);
  StringScanState state{.start = text, .text = text, .end_of_next = ends};

  XmlCursor xml(chunk.xml);
  while (xml.ok() && !result.ended) {
    xml.MoveTo(kernel.scan_strings(xml.position(), state));
    const XmlCursor::Tag tag = xml.Next();
    if (tag == XmlCursor::Tag::kNone) break;
    if (tag == XmlCursor::Tag::kEnd) {
      if (xml.name() != "sst") return DataError("the shared strings are not well-formed XML");
      result.ended = true;
    } else if (xml.name() == "si") {
      state.prefix = {xml.qualified_name().data(), xml.name().data()};
      state.EndString(ReadRichText(xml, state.text));
    } else {
      xml.SkipElement();
    }
  }
  ARROW_RETURN_NOT_OK(xml.status());
  result.bytes = {text, state.text};
  result.ends = {ends, state.end_of_next};
  // Validating the XML is enough: tags separate the strings, so no two halves of a character can
  // pass as one.
  if (!simdutf::validate_utf8(chunk.xml.data(), xml.position() - chunk.xml.data())) {
    return DataError("a shared string is not valid UTF-8");
  }
  return result;
}

}  // namespace

Status ReadSharedStrings(std::unique_ptr<ByteStream> part, SharedStrings& strings, Context& context,
                         const ScanKernel& kernel, size_t chunk_bytes) {
  PartScan<ScannedStrings> scan(
      XmlChunker(std::move(part), "sst", kernel, chunk_bytes),
      [&kernel](const XmlChunk& chunk) { return ScanStrings(chunk, kernel); }, context);
  // Appending fills fresh memory, which is slow, so it is kept off the thread that inflates.
  TaskQueue<Status> appending(context.pool());
  while (true) {
    ARROW_ASSIGN_OR_RAISE(std::optional<ScannedStrings> scanned, scan.Next());
    if (!appending.empty()) ARROW_RETURN_NOT_OK(appending.Pop());
    if (!scanned) break;
    const bool is_last = scanned->ended;
    auto append = [&strings, part = *std::move(scanned)] {
      return strings.Append(part.bytes, part.ends, part.max_bytes_left);
    };
    if (is_last) {
      ARROW_RETURN_NOT_OK(append());
    } else {
      appending.Push(std::move(append));
    }
  }
  strings.Finish();
  return Status::OK();
}

}  // namespace rowferry
