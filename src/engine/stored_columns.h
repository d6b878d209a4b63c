#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

#include "engine/open.h"
#include "engine/scan.h"

namespace rowferry {

/// The columns of a table or a folder to which a copy adds rows. Other programs can read a folder
/// only if its files agree, so the new files must have the same names and types.
class StoredColumns {
 public:
  /// The result is empty, and changes nothing, unless the run adds to a table that exists or to a
  /// folder that holds files.
  static Result<StoredColumns> Of(const std::string& location, const OpenedSink& destination,
                                  Context& context);

  /// Asks a source of files for the stored types, as --type would. The source knows how its text
  /// spells numbers and dates, which a later conversion does not.
  Status Declare(ScanRequest& request, const Options& options) const;
  /// Renames and converts the columns that still differ from the stored ones.
  Result<std::unique_ptr<Scan>> Conform(std::unique_ptr<Scan> scan, Context& context) const;
  /// Adds to the failure of a value that the destination has decided its type.
  [[nodiscard]] Status Explain(const Status& status) const;

 private:
  Status AddColumnsOf(const std::shared_ptr<InputFile>& file, const Connector& format,
                      Context& context);

  arrow::FieldVector fields_;
  std::vector<std::string> partition_keys_;
  bool is_table_ = false;
};

}  // namespace rowferry
