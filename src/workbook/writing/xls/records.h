#pragma once

#include <cstdint>
#include <string_view>

#include "workbook/writing/bytes.h"
#include "workbook/writing/cell.h"

// Names of records and their fields follow [MS-XLS].

namespace rowferry::writing {

enum class Record : uint16_t {
  kFormula = 0x0006,
  kEof = 0x000A,
  kCalcPrecision = 0x000E,
  kProtect = 0x0012,
  kPassword = 0x0013,
  kExternSheet = 0x0017,
  kLbl = 0x0018,
  kWinProtect = 0x0019,
  kNote = 0x001C,
  kDate1904 = 0x0022,
  kExternName = 0x0023,
  kFont = 0x0031,
  kContinue = 0x003C,
  kWindow1 = 0x003D,
  kBackup = 0x0040,
  kPane = 0x0041,
  kCodePage = 0x0042,
  kDefColWidth = 0x0055,
  kXct = 0x0059,
  kCrn = 0x005A,
  kWriteAccess = 0x005C,
  kObj = 0x005D,
  kColInfo = 0x007D,
  kWsBool = 0x0081,
  kBoundSheet = 0x0085,
  kCountry = 0x008C,
  kHideObj = 0x008D,
  kAutoFilterInfo = 0x009D,
  kMms = 0x00C1,
  kBookBool = 0x00DA,
  kXf = 0x00E0,
  kInterfaceHdr = 0x00E1,
  kInterfaceEnd = 0x00E2,
  kMsoDrawingGroup = 0x00EB,
  kMsoDrawing = 0x00EC,
  kSst = 0x00FC,
  kLabelSst = 0x00FD,
  kRrTabId = 0x013D,
  kUsesElfs = 0x0160,
  kDsf = 0x0161,
  kSupBook = 0x01AE,
  kProt4Rev = 0x01AF,
  kTxO = 0x01B6,
  kRefreshAll = 0x01B7,
  kProt4RevPass = 0x01BC,
  kDimensions = 0x0200,
  kBlank = 0x0201,
  kNumber = 0x0203,
  kBoolErr = 0x0205,
  kString = 0x0207,
  kRow = 0x0208,
  kArray = 0x0221,
  kDefaultRowHeight = 0x0225,
  kWindow2 = 0x023E,
  kRk = 0x027E,
  kStyle = 0x0293,
  kFormat = 0x041E,
  kBof = 0x0809,
};

inline constexpr size_t kMaxRecordBytes = 8224;
/// The first 15 XF records are for named styles, so this is the index of style 0.
inline constexpr uint16_t kFirstCellXf = 15;

enum class Substream : uint8_t { kGlobals = 0x05, kWorksheet = 0x10 };

/// The caller appends the `size` bytes of the body.
inline Bytes& StartRecord(Bytes& out, Record type, size_t size) {
  return out.U16(static_cast<uint16_t>(type)).U16(size);
}

/// A body that is too long goes on in Continue records.
void AddRecord(Bytes& out, Record type, std::string_view body = {});
void AddBof(Bytes& out, Substream substream);

/// The size of each character of `text` in a record: 1 if all of them are Latin-1, and otherwise 2.
size_t CharacterBytes(std::u16string_view text);
/// Appends the flag that tells the size of a character, and as much of `text` as `room` holds
/// without a split surrogate pair. Returns the rest.
std::u16string_view AddCharacters(Bytes& out, std::u16string_view text, size_t character_bytes,
                                  size_t room = kMaxRecordBytes);

// These take UTF-8 that fits in a record. They differ in the count before the characters.
Bytes StringWithoutCount(std::string_view text);
Bytes ShortString(std::string_view text);
Bytes LongString(std::string_view text);

/// Of a cell that holds an error.
uint8_t ErrorCodeOf(const Cell& cell);
/// A value of a constant array or of a linked workbook.
Bytes ArrayItem(const Cell& value);

}  // namespace rowferry::writing
