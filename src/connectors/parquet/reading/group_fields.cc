#include "connectors/parquet/reading/group_fields.h"

#include <arrow/array/array_base.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <numeric>

#include "connectors/parquet/reading/flat_arrays.h"
#include "runtime/real_bytes.h"

namespace rowferry {
namespace {

constexpr int64_t kUsualBatchBytes = int64_t{4} << 20;
/// A wide table gets larger batches, since each column of each batch has a cost of its own.
constexpr int64_t kLeastPieceBytes = 16 << 10;
constexpr int64_t kMaxWindowRows = int64_t{1} << 16;

/// What the footer suggests about a field of a row group. It may be wrong by any amount.
struct FieldEstimate {
  int64_t plain_bytes = 0;
  int64_t decoded_bytes = 0;
  int64_t held_bytes = 0;  ///< The dictionary and the page that a reader holds.
  int64_t leaves = 0;
};

int64_t Plausible(int64_t size) { return std::clamp<int64_t>(size, 0, int64_t{1} << 36); }

int64_t HeldBytes(const parquet::ColumnChunkMetaData& chunk) {
  const int64_t all = Plausible(chunk.total_uncompressed_size());
  const int64_t stored = std::max<int64_t>(Plausible(chunk.total_compressed_size()), 1);
  int64_t pages = 0;
  for (const parquet::PageEncodingStats& some : chunk.encoding_stats()) {
    if (some.page_type != parquet::PageType::DICTIONARY_PAGE) pages += Plausible(some.count);
  }
  if (pages == 0) return all;
  int64_t dictionary = 0;
  if (chunk.has_dictionary_page()) {
    // Indices do not shrink, so all that compression saved may belong to the dictionary. Writers
    // give up on a dictionary of more than a few MiB.
    const int64_t own =
        Plausible(Plausible(chunk.data_page_offset()) - Plausible(chunk.dictionary_page_offset()));
    dictionary = own + std::clamp<int64_t>(all - stored, 0, 4 * own);
  }
  return std::min(all, dictionary + (2 * all / pages));
}

void AddEstimate(const parquet::RowGroupMetaData& group, const parquet::arrow::SchemaField& field,
                 FieldEstimate& estimate) {
  constexpr int64_t kUsualTextBytes = 24;
  for (const auto& child : field.children) AddEstimate(group, child, estimate);
  if (!field.is_leaf()) return;
  const auto chunk = group.ColumnChunk(field.column_index);
  const arrow::DataType& type = *field.field->type();
  const int64_t width = type.byte_width() >= 0 ? type.byte_width() : kUsualTextBytes;
  estimate.decoded_bytes +=
      std::max(Plausible(chunk->total_uncompressed_size()),
               Plausible(Plausible(chunk->num_values()) * std::min<int64_t>(width, 1 << 20)));
  estimate.plain_bytes += Plausible(chunk->total_uncompressed_size());
  estimate.held_bytes += HeldBytes(*chunk);
  ++estimate.leaves;
}

/// libparquet reads levels in the old encoding BIT_PACKED from the wrong end of each byte. A footer
/// also lists that encoding for levels that a column does not have, so only a page can tell.
Status RefuseBitPackedLevels(const ParquetFile& file, const parquet::RowGroupMetaData& group,
                             const parquet::arrow::SchemaField& field) {
  constexpr auto kBitPacked = parquet::Encoding::BIT_PACKED;
  for (const auto& child : field.children) {
    ARROW_RETURN_NOT_OK(RefuseBitPackedLevels(file, group, child));
  }
  if (!field.is_leaf() || file.footer->is_encryption_algorithm_set()) return Status::OK();
  const auto chunk = group.ColumnChunk(field.column_index);
  if (!std::ranges::contains(chunk->encodings(), kBitPacked)) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(ChunkLocation location,
                        ChunkLocation::Of(file.bytes, *file.footer, *chunk));
  StoredPages pages(std::move(location));
  PageHeader header{.type = parquet::PageType::DICTIONARY_PAGE};
  while (header.type == parquet::PageType::DICTIONARY_PAGE) {
    ARROW_ASSIGN_OR_RAISE(header, pages.NextHeader());
  }
  const parquet::ColumnDescriptor& leaf = *file.footer->schema()->Column(field.column_index);
  if ((leaf.max_definition_level() > 0 && header.level_encoding == kBitPacked) ||
      (leaf.max_repetition_level() > 0 && header.repetition_encoding == kBitPacked)) {
    return DataError("the old encoding BIT_PACKED is not supported for the levels of this column")
        .Remedy("rewrite the file with Spark, or leave the column out with --skip-columns");
  }
  return Status::OK();
}

/// Takes the first `rows` off a piece.
FieldPiece TakeFront(FieldPiece& piece, int64_t rows) {
  if (piece.values->length() == rows) return std::exchange(piece, {});
  FieldPiece front{.values = piece.values->Slice(0, rows), .is_checked = piece.is_checked};
  if (piece.coded_bytes) {
    front.coded_bytes = RealBytes(*front.values->data()) - (rows * int64_t{sizeof(int32_t)});
    piece.coded_bytes = std::max<int64_t>(*piece.coded_bytes - *front.coded_bytes, 0);
  }
  piece.values = piece.values->Slice(rows);
  return front;
}

}  // namespace

struct GroupFields::Column {
  int field = 0;
  int64_t row_bytes = 0;
  int64_t held_bytes = 0;
  int64_t leaves = 1;
  std::optional<FlatLayout> layout;  ///< It is set if rowferry's own decoder reads the column.
  ChunkLocation location;
  bool gives_codes = false;
  bool is_parked = false;
  bool reads_ahead = false;
  int64_t work = 0;  ///< Roughly how long decoding takes, in any unit.
  std::unique_ptr<ChunkAudit> audit;
  std::unique_ptr<FieldReader> reader;
  FieldPiece waiting;
};

GroupFields::GroupFields(const ParquetFile& file, const ParquetColumns& columns, Context& context)
    : file_(file),
      meanings_(columns),
      context_(context),
      memory_(context.memory()),
      parking_(context) {}

GroupFields::~GroupFields() = default;

Result<std::unique_ptr<GroupFields>> GroupFields::Open(const ParquetFile& file,
                                                       const ParquetColumns& columns,
                                                       const Settings& settings, Context& context) {
  std::unique_ptr<GroupFields> fields(new GroupFields(file, columns, context));
  ARROW_RETURN_NOT_OK(GuardReading({.location = file.path}, [&] {
    ARROW_RETURN_NOT_OK(fields->Plan(settings));
    fields->DivideWork();
    fields->DivideMemory();
    for (Column& column : fields->columns_) {
      ARROW_RETURN_NOT_OK(fields->OpenReader(column, settings));
    }
    return Status::OK();
  }));
  return fields;
}

Status GroupFields::Plan(const Settings& settings) {
  const auto group = file_.footer->RowGroup(settings.group);
  const MemoryBudget& budget = context_.memory();
  rows_ = group->num_rows();
  likely_rows_ = std::max<int64_t>(settings.likely_rows, 1);
  int64_t row_bytes = 0;
  int64_t room_for_codes = budget.source_share() / 8;
  columns_.reserve(settings.fields.size());
  for (const auto [field, may_be_codes] : settings.fields) {
    Column& column = columns_.emplace_back(Column{.field = field, .row_bytes = sizeof(int64_t)});
    if (!meanings_.IsStored(field)) continue;
    const auto& stored = file_.reader->manifest().schema_fields[field];
    FieldEstimate estimate;
    AddEstimate(*group, stored, estimate);
    column.row_bytes = 1 + (estimate.decoded_bytes / rows_);
    // libparquet holds a dictionary and a page both before and after it has decoded them.
    column.held_bytes = 2 * estimate.held_bytes;
    column.leaves = std::max<int64_t>(estimate.leaves, 1);
    column.work = estimate.plain_bytes + (estimate.decoded_bytes / 8);
    row_bytes += column.row_bytes;
    if (!stored.is_leaf() || file_.footer->is_encryption_algorithm_set()) continue;
    const auto chunk = group->ColumnChunk(stored.column_index);
    if (!HasPlainEncodings(*chunk) || chunk->num_values() != rows_) continue;
    column.layout = FlatLayoutOf(*file_.footer->schema()->Column(stored.column_index),
                                 *stored.field->type(), rows_);
    if (!column.layout) continue;
    column.held_bytes = estimate.held_bytes;
    ARROW_ASSIGN_OR_RAISE(column.location, ChunkLocation::Of(file_.bytes, *file_.footer, *chunk));
    column.gives_codes = may_be_codes && column.held_bytes <= room_for_codes &&
                         meanings_.schema()->field(field)->type()->id() == arrow::Type::STRING;
    if (column.gives_codes) room_for_codes -= column.held_bytes;
  }
  batch_bytes_ = std::min(std::max(kUsualBatchBytes, kLeastPieceBytes * std::ssize(columns_)),
                          budget.transit_share() / 4);
  window_rows_ =
      std::clamp<int64_t>(batch_bytes_ / std::max<int64_t>(row_bytes, 1), 1, kMaxWindowRows);
  return Status::OK();
}

void GroupFields::DivideWork() {
  order_.resize(columns_.size());
  std::ranges::iota(order_, 0);
  std::ranges::stable_sort(order_, std::greater(), [this](size_t i) { return columns_[i].work; });
  int64_t work = 0;
  for (const Column& column : columns_) work += column.work;
  for (Column& column : columns_) {
    column.reads_ahead = likely_rows_ >= rows_ && column.work >= work / 8;
  }
}

void GroupFields::DivideMemory() {
  const MemoryBudget& budget = context_.memory();
  // Which columns are parked depends on what other readers hold. That must not show in the batches,
  // so a column of codes is never parked.
  const auto can_park = [&](const Column& column) {
    if (column.gives_codes || column.held_bytes <= 2 * kLeastPieceBytes * column.leaves)
      return false;
    return column.layout || CanParkValues(*StoredField(column).field->type());
  };
  for (const Column& column : columns_) {
    if (!can_park(column)) std::ignore = memory_.TryGrow(column.held_bytes, INT64_MAX);
  }
  tasks_ = std::min(columns_.size(), size_t{16} * context_.pool().threads());
  for (Column& column : columns_) {
    if (!can_park(column) || memory_.TryGrow(column.held_bytes, budget.source_share() * 3 / 4)) {
      continue;
    }
    column.is_parked = true;
    tasks_ = std::min(tasks_, context_.TasksInFlight(column.held_bytes, budget.source_share() / 8));
  }
}

const parquet::arrow::SchemaField& GroupFields::StoredField(const Column& column) const {
  return file_.reader->manifest().schema_fields[column.field];
}

Result<std::unique_ptr<LibraryColumn>> GroupFields::OpenWithLibrary(const Column& column, int group,
                                                                    const Parking& parking) {
  ARROW_RETURN_NOT_OK(
      At({.column = meanings_.schema()->field(column.field)->name()},
         RefuseBitPackedLevels(file_, *file_.footer->RowGroup(group), StoredField(column))));
  const bool in_nanoseconds = meanings_.in_nanoseconds().contains(column.field);
  const auto unit = in_nanoseconds ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  auto& library = library_readers_[in_nanoseconds ? 1 : 0];
  if (!library) ARROW_RETURN_NOT_OK(file_.OpenRowGroup(group, unit).Value(&library));
  if (!column.is_parked) return OpenLibraryColumn(*library, column.field);
  const bool is_large = column.held_bytes > context_.memory().source_share() / 8;
  return OpenParkedColumn(file_, *library,
                          {.group = group,
                           .field = column.field,
                           .int96_unit = unit,
                           .splits_structs = is_large && column.leaves > 1,
                           .parking = parking});
}

Status GroupFields::OpenReader(Column& column, const Settings& settings) {
  if (!meanings_.IsStored(column.field)) {
    column.reader = MakeIndexReader(meanings_, settings.rows_before);
    return Status::OK();
  }
  const int64_t fair_share = 1 + (batch_bytes_ / std::ssize(columns_));
  const int64_t piece_bytes =
      fair_share + std::min(2 * column.row_bytes * window_rows_, 2 * batch_bytes_);
  Parking parking{.file = &parking_,
                  .page_bytes = std::clamp<int64_t>(fair_share, 1024, 4 * kLeastPieceBytes),
                  .first_rows = likely_rows_};
  if (!column.layout) {
    parking.page_bytes = std::min(parking.page_bytes, kLeastPieceBytes);
    ARROW_ASSIGN_OR_RAISE(auto values, OpenWithLibrary(column, settings.group, parking));
    column.reader = MakeLibraryFieldReader(meanings_, column.field, std::move(values), piece_bytes);
    return Status::OK();
  }
  const FlatLayout& layout = *column.layout;
  if (settings.audits && meanings_.IsAsStored(column.field) &&
      layout.type != parquet::Type::FIXED_LEN_BYTE_ARRAY) {
    column.audit = std::make_unique<ChunkAudit>(layout);
  }
  parking.audit = column.audit.get();
  auto pages = column.is_parked ? OpenParkedPages(column.location, layout, parking)
                                : OpenDataPages(column.location, layout);
  if (column.reads_ahead && !column.is_parked) {
    pages = WithNextPageAhead(std::move(pages), rows_, context_.pool());
  }
  ValueReader values(std::move(pages), layout,
                     {.text_bytes = piece_bytes,
                      .gives_codes = column.gives_codes,
                      .audit = column.is_parked ? nullptr : column.audit.get()});
  column.reader = MakeFlatFieldReader(meanings_, column.field, StoredField(column).field->type(),
                                      layout, std::move(values));
  return Status::OK();
}

Result<GroupFields::Rows> GroupFields::Read(int64_t first) {
  if (left_in_window_ == 0) {
    left_in_window_ = std::min({window_rows_, rows_ - first, first == 0 ? likely_rows_ : rows_});
  }
  return Take([&](FieldReader& reader) { return reader.Read(first, left_in_window_); });
}

Result<GroupFields::Rows> GroupFields::ReadAt(std::span<const int64_t> rows) {
  if (left_in_window_ == 0) left_in_window_ = std::min(window_rows_, std::ssize(rows));
  return Take([&](FieldReader& reader) { return reader.ReadAt(rows.first(left_in_window_)); });
}

Result<GroupFields::Rows> GroupFields::Take(
    const std::function<Result<FieldPiece>(FieldReader&)>& read) {
  ARROW_RETURN_NOT_OK(ParallelFor(context_.pool(), tasks_, [&](size_t task) {
    for (size_t i = task; i < order_.size(); i += tasks_) {
      Column& column = columns_[order_[i]];
      if (column.waiting.values) continue;
      const Status status =
          GuardReading({}, [&] { return read(*column.reader).Value(&column.waiting); });
      if (status.ok()) continue;
      return At({.location = file_.path, .column = meanings_.schema()->field(column.field)->name()},
                status);
    }
    return Status::OK();
  }));
  Rows rows{.count = left_in_window_};
  for (const Column& column : columns_) {
    rows.count = std::min(rows.count, column.waiting.values->length());
  }
  rows.pieces.reserve(columns_.size());
  for (Column& column : columns_) rows.pieces.push_back(TakeFront(column.waiting, rows.count));
  left_in_window_ -= rows.count;
  return rows;
}

bool GroupFields::MayBeCopied() const {
  return std::ranges::all_of(
      columns_, [](const Column& column) { return column.audit && column.audit->may_pass(); });
}

std::vector<StoredGroup::Column> GroupFields::StoredColumns() const {
  std::vector<StoredGroup::Column> stored;
  stored.reserve(columns_.size());
  for (const Column& column : columns_) {
    stored.push_back({column.location, column.layout->type, column.layout->is_nullable});
  }
  return stored;
}

std::optional<std::vector<ChunkStatistics>> GroupFields::FinishAudits() {
  std::vector<ChunkStatistics> all;
  for (const Column& column : columns_) {
    auto statistics = column.audit ? column.audit->Finish() : std::nullopt;
    if (!statistics) return std::nullopt;
    all.push_back(*std::move(statistics));
  }
  return all;
}

}  // namespace rowferry
