#include "core/scan_request.h"

#include <arrow/type.h>

#include <algorithm>

#include "core/columns.h"
#include "core/common_options.h"
#include "core/schema_file.h"
#include "core/text.h"
#include "core/values/types.h"
#include "core/where/condition.h"

namespace rowferry {
namespace {

Result<std::vector<ScanRequest::Renaming>> ParseRenamings(const Options& options) {
  std::vector<ScanRequest::Renaming> renamings;
  for (const std::string& pair : options.List(kRename)) {
    const size_t equals = pair.rfind('=');
    if (equals == std::string::npos || equals + 1 == pair.size()) {
      return UsageError("--rename takes OLD=NEW, not {}", Quoted(pair));
    }
    renamings.push_back({pair.substr(0, equals), pair.substr(equals + 1)});
  }
  return renamings;
}

Status Pin(const std::string& path, ScanRequest& request) {
  ARROW_ASSIGN_OR_RAISE(request.pinned, ReadSchemaFile(path));
  for (const auto& field : request.pinned->fields()) {
    request.types.push_back({field->name(), field->type(), true});
  }
  for (const auto& [from, to] : request.renamings) {
    if (const auto field = request.pinned->GetFieldByName(to)) {
      request.types.push_back({from, field->type(), true});
    }
  }
  return Status::OK();
}

}  // namespace

Result<ScanRequest> ScanRequest::FromOptions(const Options& options) {
  ScanRequest request{.columns = options.List(kColumns)};
  ARROW_ASSIGN_OR_RAISE(request.renamings, ParseRenamings(options));
  if (options.Has(kSchema)) ARROW_RETURN_NOT_OK(Pin(options.Text(kSchema), request));
  for (const std::string& declaration : options.List(kType)) {
    const size_t equals = declaration.rfind('=');
    if (equals == std::string::npos || equals == 0) {
      return UsageError("--type takes NAME=TYPE, not {}", Quoted(declaration))
          .Remedy("write it like --type amount=float64");
    }
    ARROW_ASSIGN_OR_RAISE(auto type, ParseType(Trim(declaration.substr(equals + 1))));
    request.types.push_back({declaration.substr(0, equals), std::move(type)});
  }
  if (options.Has(kWhere)) {
    ARROW_ASSIGN_OR_RAISE(request.where, Condition::Parse(options.Text(kWhere)));
  }
  if (options.Has(kLimit)) request.limit = options.Integer(kLimit);
  return request;
}

Result<std::vector<int>> ScanRequest::NeededColumns(std::span<const std::string> available) const {
  std::vector<bool> needed(available.size(), columns.empty());
  for (const std::string& name : columns) {
    ARROW_ASSIGN_OR_RAISE(const int position, FindColumn(available, name, kColumns.name));
    needed[position] = true;
  }
  for (const std::string& name : where ? where->Columns() : std::vector<std::string>()) {
    ARROW_ASSIGN_OR_RAISE(const int position, FindColumn(available, name, kWhere.name));
    needed[position] = true;
  }
  ARROW_RETURN_NOT_OK(TypesOf(available));
  std::vector<int> positions;
  for (size_t i = 0; i < needed.size(); ++i) {
    if (needed[i]) positions.push_back(static_cast<int>(i));
  }
  return positions;
}

Result<std::vector<std::shared_ptr<arrow::DataType>>> ScanRequest::TypesOf(
    std::span<const std::string> available) const {
  std::vector<std::shared_ptr<arrow::DataType>> declared(available.size());
  for (const DeclaredType& declaration : types) {
    if (declaration.column == "*") std::ranges::fill(declared, declaration.type);
  }
  for (const DeclaredType& declaration : types) {
    if (declaration.column == "*") continue;
    const Result<int> position = FindColumn(available, declaration.column, kType.name);
    if (position.ok()) {
      declared[*position] = declaration.type;
    } else if (!declaration.is_pinned) {
      return position.status();
    }
  }
  return declared;
}

}  // namespace rowferry
