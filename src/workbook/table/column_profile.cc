#include "workbook/table/column_profile.h"

#include <algorithm>

namespace rowferry {
namespace {

struct Family {
  KindSet kinds;
  std::string_view name;
};

constexpr std::array<Family, kKindFamilies> kFamilies{{{{CellKind::kBool}, "booleans"},
                                                       {kNumberKinds, "numbers"},
                                                       {kDateKinds, "dates"},
                                                       {kClockKinds, "times"},
                                                       {kTextKinds, "text"},
                                                       {{CellKind::kError}, "errors"}}};

}  // namespace

void ColumnProfile::Add(const CellColumn& column, const CellBlock& block) {
  if (column.kinds.IsWithin(kinds)) return;
  kinds = kinds | column.kinds;
  for (size_t family = 0; family < kKindFamilies; ++family) {
    const KindSet wanted = kFamilies[family].kinds;
    if (first_rows[family] != 0 || !column.kinds.HasAny(wanted)) continue;
    size_t row = 0;
    while (!wanted.Has(column.kind[row])) ++row;
    first_rows[family] = block.rows[row];
  }
}

void TypeChooser::Add(const ColumnProfile& profile, const Place& place) {
  for (size_t family = 0; family < kKindFamilies; ++family) {
    if (profile.first_rows[family] == 0 || kinds_.HasAny(kFamilies[family].kinds)) continue;
    first_of_families_.emplace_back(family, place).second.row = profile.first_rows[family];
  }
  kinds_ = kinds_ | profile.kinds;
}

void TypeChooser::Add(const TypeChooser& other) {
  for (const auto& first : other.first_of_families_) {
    if (!kinds_.HasAny(kFamilies[first.first].kinds)) first_of_families_.push_back(first);
  }
  kinds_ = kinds_ | other.kinds_;
}

KindSet TypeChooser::ValueKinds() const {
  const KindSet values = kinds_ - kBlankKinds - KindSet{CellKind::kUncalculated};
  return error_cells_ == ErrorCells::kText ? values : values - KindSet{CellKind::kError};
}

std::shared_ptr<arrow::DataType> TypeChooser::type() const {
  constexpr arrow::TimeUnit::type kUnit = arrow::TimeUnit::MICRO;
  const KindSet values = ValueKinds();
  if (values.empty()) return arrow::utf8();
  if (values.IsWithin({CellKind::kBool})) return arrow::boolean();
  if (values.IsWithin({CellKind::kInteger})) return arrow::int64();
  if (values.IsWithin(kNumberKinds)) return arrow::float64();
  if (values.IsWithin({CellKind::kDate})) return arrow::date32();
  if (values.IsWithin(kDateKinds)) return arrow::timestamp(kUnit);
  if (values.IsWithin({CellKind::kTime})) return arrow::time64(kUnit);
  if (values.IsWithin(kClockKinds)) return arrow::duration(kUnit);
  return arrow::utf8();
}

std::optional<std::string> TypeChooser::DescribeMixture() const {
  std::vector<std::string> parts;
  const Place* previous = nullptr;
  for (const auto& [family, place] : first_of_families_) {
    if (!ValueKinds().HasAny(kFamilies[family].kinds)) continue;
    Place shown = place;
    if (previous != nullptr && previous->location == place.location &&
        previous->sheet == place.sheet) {
      shown = {.row = place.row, .sheet_column = place.sheet_column};
    }
    parts.push_back(fmt::format("{} (first at {})", kFamilies[family].name, shown.ToString()));
    previous = &place;
  }
  if (parts.size() < 2) return std::nullopt;
  std::string list = parts.front();
  for (size_t i = 1; i < parts.size(); ++i)
    list += (i + 1 < parts.size() ? ", " : " and ") + parts[i];
  return list;
}

}  // namespace rowferry
