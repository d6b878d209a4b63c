#include "connectors/parquet/reading/int96_check.h"

#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/values/types.h"

namespace rowferry {
namespace {

void OpenLeaves(const parquet::arrow::FileReader& group, const parquet::arrow::SchemaField& field,
                std::vector<std::shared_ptr<parquet::ColumnReader>>& leaves) {
  for (const auto& child : field.children) OpenLeaves(group, child, leaves);
  if (field.is_leaf() &&
      group.manifest().descr->Column(field.column_index)->physical_type() == parquet::Type::INT96) {
    leaves.push_back(group.parquet_reader()->RowGroup(0)->Column(field.column_index));
  }
}

bool HasNanoseconds(const parquet::Int96& value) {
  return parquet::DecodeInt96Timestamp(value).nanoseconds % 1000 != 0;
}

bool FitsNanoseconds(const parquet::Int96& value) {
  return parquet::Int96GetNanoSeconds(value) / 1000 - parquet::Int96GetMicroSeconds(value) ==
         (parquet::Int96GetNanoSeconds(value) < 0 && HasNanoseconds(value) ? 1 : 0);
}

}  // namespace

Int96Check::Int96Check(const parquet::arrow::FileReader& group, int field, Place place,
                       Context& context)
    : as_nanoseconds_(group.properties().coerce_int96_timestamp_unit() == arrow::TimeUnit::NANO),
      place_(std::move(place)),
      context_(&context) {
  OpenLeaves(group, group.manifest().schema_fields[field], leaves_);
}

Status Int96Check::Advance(int64_t count) {
  constexpr int64_t kStep = 1024;
  int64_t cut = 0;
  for (const auto& leaf : leaves_) {
    std::array<parquet::Int96, kStep> values{};
    std::array<int16_t, kStep> definitions{};
    std::array<int16_t, kStep> repetitions{};
    for (int64_t left = count; left > 0 && leaf->HasNext();) {
      int64_t present = 0;
      left -= static_cast<parquet::Int96Reader&>(*leaf).ReadBatch(
          std::min(left, kStep), definitions.data(), repetitions.data(), values.data(), &present);
      const auto read = std::span(values).first(present);
      if (!as_nanoseconds_) {
        cut += std::ranges::count_if(read, HasNanoseconds);
      } else if (!std::ranges::all_of(read, FitsNanoseconds)) {
        return DataError("a timestamp is outside the years 1677 to 2262, which nanoseconds span")
            .At(place_)
            .Remedy("declare no column in nanoseconds, to read INT96 as microseconds");
      }
    }
  }
  if (cut == 0) return Status::OK();
  context_->Tally(
      Severity::kWarning,
      fmt::format("INT96 timestamps cut to microseconds (--type \"NAME={}\" keeps them)",
                  TypeName(*arrow::timestamp(arrow::TimeUnit::NANO))),
      place_, cut);
  return Status::OK();
}

}  // namespace rowferry
