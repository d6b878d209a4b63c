#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "storage/input_file.h"
#include "workbook/cell_block.h"
#include "workbook/number_cell.h"
#include "workbook/shared_strings.h"

namespace rowferry {

inline constexpr Option kSheet{
    .name = "sheet",
    .value_name = "NAME",
    .help =
        "Read this sheet, by name or by number from 1. By default a table comes from the first "
        "visible sheet that has data."};
inline constexpr Option kMaxPartSize{
    .name = "max-part-size",
    .type = OptionType::kBytes,
    .value_name = "SIZE",
    .default_value = "32GiB",
    .help = "Refuse a workbook in which one sheet or other part inflates to more than this."};

struct SheetInfo {
  std::string name;
  bool hidden = false;
};

/// The blocks of one sheet, in the order of the file. Calls come from one thread at a time.
class BlockReader {
 public:
  virtual ~BlockReader() = default;
  /// Nothing at the end, by when the sheet's checksum has been verified.
  virtual Result<std::optional<CellBlock>> Next() = 0;
};

/// A workbook of any format, which yields cells and nothing more. Use it from one thread at a
/// time. It must outlive its readers.
class Workbook {
 public:
  /// Recognises the format by content.
  static Result<std::unique_ptr<Workbook>> Open(InputFile& file, Context& context);

  virtual ~Workbook() = default;

  /// Without chart sheets.
  [[nodiscard]] virtual const std::vector<SheetInfo>& sheets() const = 0;
  [[nodiscard]] virtual DateSystem date_system() const = 0;
  virtual Result<std::unique_ptr<BlockReader>> ReadSheet(size_t index) = 0;
  /// Waits for them: they are decoded alongside the first sheet.
  virtual Result<std::shared_ptr<const SharedStrings>> Strings() = 0;

  /// The sheet that a user means by a name, in any letter case, or by a number from 1.
  [[nodiscard]] Result<size_t> FindSheet(const std::string& name) const;
};

/// Whether a file that starts with `head` is a workbook of any kind, readable or not.
bool LooksLikeWorkbook(std::string_view head);

}  // namespace rowferry
