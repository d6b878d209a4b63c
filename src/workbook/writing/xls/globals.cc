#include "workbook/writing/xls/globals.h"

#include "workbook/writing/xls/records.h"

namespace rowferry::writing {
namespace {

constexpr uint16_t kUtf16CodePage = 1200;
// There is no font 4.
constexpr uint16_t kBoldFont = 5;

void AddFlag(Bytes& out, Record type, uint16_t value) { AddRecord(out, type, Bytes().U16(value)); }

void AddSettings(Bytes& out, size_t sheets) {
  AddFlag(out, Record::kInterfaceHdr, kUtf16CodePage);
  AddFlag(out, Record::kMms, 0);
  AddRecord(out, Record::kInterfaceEnd);
  AddRecord(out, Record::kWriteAccess, LongString("  ").PadToMultipleOf(112, ' '));
  AddFlag(out, Record::kCodePage, kUtf16CodePage);
  AddFlag(out, Record::kDsf, 0);
  Bytes tab_ids;
  for (size_t id = 1; id <= sheets; ++id) tab_ids.U16(id);
  if (tab_ids.size() <= kMaxRecordBytes) AddRecord(out, Record::kRrTabId, tab_ids);
  for (const Record type : {Record::kWinProtect, Record::kProtect, Record::kPassword,
                            Record::kProt4Rev, Record::kProt4RevPass}) {
    AddFlag(out, type, 0);
  }
  constexpr uint16_t kScrollBarsAndTabs = 0x0038;
  AddRecord(out, Record::kWindow1,
            Bytes().U32(0).U16(24'000).U16(14'000).U16(kScrollBarsAndTabs).U32(0).U16(1).U16(600));
  for (const Record type : {Record::kBackup, Record::kHideObj, Record::kDate1904}) {
    AddFlag(out, type, 0);
  }
  AddFlag(out, Record::kCalcPrecision, 1);
  AddFlag(out, Record::kRefreshAll, 0);
  AddFlag(out, Record::kBookBool, 0);
}

void AddFont(Bytes& out, uint16_t weight) {
  constexpr uint16_t kElevenPoints = 220;
  constexpr uint16_t kAutomaticColor = 0x7FFF;
  constexpr uint8_t kSansSerif = 2;
  Bytes body = Bytes().U16(kElevenPoints).U16(0).U16(kAutomaticColor).U16(weight);
  AddRecord(out, Record::kFont, body.Fill(3).U8(kSansSerif).Fill(2).Raw(ShortString("Calibri")));
}

void AddXf(Bytes& out, const Style& style, uint16_t format, bool of_named_style) {
  constexpr uint16_t kLockedCell = 0x0001;
  constexpr uint16_t kLockedStyle = 0xFFF5;
  constexpr uint8_t kBottom = 0x20;
  constexpr uint8_t kBottomRight = 0x23;
  constexpr uint16_t kDefaultColors = 0x20C0;
  const int differences =
      (format != 0 ? 0x04 : 0) | (style.bold ? 0x08 : 0) | (style.right ? 0x10 : 0);
  Bytes body = Bytes().U16(style.bold ? kBoldFont : 0).U16(format);
  body.U16(of_named_style ? kLockedStyle : kLockedCell);
  body.U8(style.right ? kBottomRight : kBottom).U8(0).U8(style.right ? kButtonIndent : 0);
  AddRecord(out, Record::kXf, body.U8(differences).Fill(8).U16(kDefaultColors));
}

void AddStyles(Bytes& out, const Styles& styles) {
  for (const uint16_t weight : {400, 400, 400, 400, 700}) AddFont(out, weight);
  const NumberFormats formats = styles.NumberTheFormats();
  for (size_t id = NumberFormats::kFirstCustomId; const std::string_view code : formats.custom) {
    AddRecord(out, Record::kFormat, Bytes().U16(id++).Raw(LongString(code)));
  }
  for (int i = 0; i < kFirstCellXf; ++i) AddXf(out, {}, 0, /*of_named_style=*/true);
  for (size_t i = 0; i < styles.all().size(); ++i) {
    AddXf(out, styles.all()[i], formats.id_of_style[i],
          /*of_named_style=*/false);
  }
  constexpr uint16_t kBuiltIn = 0x8000;
  AddRecord(out, Record::kStyle, Bytes().U16(kBuiltIn).U8(0).U8(0xFF));  // Normal.
}

}  // namespace

void AddSheetNames(std::span<const XlsSheet> sheets, LinkTable& links) {
  constexpr const char* kFilterDatabase = "\x0D";
  constexpr uint16_t kHiddenAndBuiltIn = 0x0021;
  links.tabs().clear();
  for (int32_t tab = 0; const XlsSheet& sheet : sheets) {
    links.tabs().push_back(sheet.name);
    if (sheet.filter) {
      links.AddRange(kFilterDatabase, kHiddenAndBuiltIn, tab, tab, *sheet.filter);
    }
    if (!sheet.range_name.empty()) {
      links.AddRange(sheet.range_name, 0, -1, tab, sheet.named_range);
    }
    ++tab;
  }
}

Bytes GlobalRecords(std::span<const XlsSheet> sheets, const Styles& styles,
                    int64_t first_sheet_offset) {
  Bytes out;
  AddBof(out, Substream::kGlobals);
  AddSettings(out, sheets.size());
  AddStyles(out, styles);
  AddFlag(out, Record::kUsesElfs, 0);
  for (uint64_t offset = first_sheet_offset; const XlsSheet& sheet : sheets) {
    AddRecord(out, Record::kBoundSheet, Bytes().U32(offset).U16(0).Raw(ShortString(sheet.name)));
    offset += sheet.head.size() + sheet.body_bytes;
  }
  AddRecord(out, Record::kCountry, Bytes().U16(1).U16(1));
  return out;
}

}  // namespace rowferry::writing
