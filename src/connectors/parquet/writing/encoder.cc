#include "connectors/parquet/writing/encoder.h"

#include <arrow/array/array_base.h>
#include <arrow/io/interfaces.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/schema.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <deque>

#include "connectors/parquet/writing/column_chunk.h"
#include "connectors/parquet/writing/microseconds.h"
#include "core/text.h"
#include "core/values/types.h"
#include "storage/file_sink.h"

namespace rowferry {
namespace {

constexpr int64_t kGroupRows = int64_t{1} << 17;
constexpr int64_t kMaxGroupBytes = int64_t{128} << 20;

Result<std::shared_ptr<parquet::WriterProperties>> PropertiesFor(const Options& options) {
  std::string name = ToLower(options.Text(kOutCompression));
  if (name == "none") name = "uncompressed";
  // Arrow's "lz4" is a framing that Parquet does not have.
  if (name == "lz4") name = "lz4_raw";
  ARROW_ASSIGN_OR_RAISE(const auto compression, arrow::util::Codec::GetCompressionType(name));
  return parquet::WriterProperties::Builder()
      .compression(compression)
      ->created_by(ROWFERRY_WRITER)
      ->enable_page_checksum()
      ->disable_write_page_index()
      ->set_size_statistics_level(parquet::SizeStatisticsLevel::None)
      ->build();
}

/// Readers that know Arrow restore from this what Parquet has no word for, such as a time zone.
Result<std::shared_ptr<arrow::KeyValueMetadata>> MetadataFor(const arrow::Schema& schema) {
  auto metadata =
      schema.metadata() ? schema.metadata()->Copy() : std::make_shared<arrow::KeyValueMetadata>();
  ARROW_ASSIGN_OR_RAISE(const auto serialized, arrow::ipc::SerializeSchema(schema));
  ARROW_RETURN_NOT_OK(
      metadata->Set("ARROW:schema", arrow::util::base64_encode(std::string_view(*serialized))));
  return metadata;
}

/// Gathers a row group while the columns of the one before are encoded in parallel.
class ParquetEncoder final : public FileEncoder {
 public:
  ParquetEncoder(std::shared_ptr<arrow::io::OutputStream> out,
                 std::shared_ptr<parquet::WriterProperties> properties, int64_t memory_bytes,
                 Context& context)
      : out_(std::move(out)),
        properties_(std::move(properties)),
        // One group is gathered, one is being encoded, and its pages wait to be written.
        group_bytes_(std::min(memory_bytes / 3, kMaxGroupBytes)),
        context_(context),
        encoding_(context.pool()) {}

  Status StartTable(const std::string& /*name*/,
                    const std::shared_ptr<arrow::Schema>& schema) override {
    if (schema->num_fields() == 0) return DataError("a Parquet file needs at least one column");
    arrow::FieldVector fields = schema->fields();
    parquet::schema::NodeVector nodes;
    for (auto& field : fields) {
      const auto type =
          context_.options().Flag(kOutNanoseconds) ? field->type() : InMicroseconds(field->type());
      is_cut_.push_back(type != field->type());
      field = field->WithType(type);
      ARROW_RETURN_NOT_OK(MakeNode(field).Value(&nodes.emplace_back()));
    }
    schema_ = arrow::schema(std::move(fields), schema->metadata());
    leaves_.Init(parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, nodes));
    footer_ = parquet::FileMetaDataBuilder::Make(&leaves_, properties_);
    gathered_.resize(schema_->num_fields());
    return Append("PAR1");
  }

  Status Write(const Batch& batch) override {
    const int64_t rows = batch.num_rows();
    if (rows == 0) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const arrow::ArrayVector columns, ColumnsToStore(batch));
    const int64_t bytes = batch.ByteSize();
    for (int64_t offset = 0; offset < rows;) {
      const int64_t count = std::min(rows - offset, kGroupRows - gathered_rows_);
      for (size_t i = 0; i < columns.size(); ++i) {
        gathered_[i].push_back(count == rows ? columns[i] : columns[i]->Slice(offset, count));
      }
      offset += count;
      gathered_rows_ += count;
      gathered_bytes_ += bytes * count / rows;
      if (gathered_rows_ == kGroupRows || gathered_bytes_ >= group_bytes_) {
        EncodeGathered();
        while (rows_of_groups_.size() > 1) ARROW_RETURN_NOT_OK(WriteNextColumn());
      }
    }
    while (encoding_.ready()) ARROW_RETURN_NOT_OK(WriteNextColumn());
    rows_ += rows;
    return Status::OK();
  }

  Result<int64_t> FinishTable() override {
    if (gathered_rows_ > 0) EncodeGathered();
    while (!encoding_.empty()) ARROW_RETURN_NOT_OK(WriteNextColumn());
    return rows_;
  }

  Status Finish() override {
    ARROW_ASSIGN_OR_RAISE(const auto metadata, MetadataFor(*schema_));
    std::string footer;
    try {
      footer = footer_->Finish(metadata)->SerializeToString();
    } catch (...) {
      return StatusOfCurrentException();
    }
    for (size_t size = footer.size(), byte = 0; byte < sizeof(uint32_t); ++byte, size >>= 8) {
      footer += static_cast<char>(size);
    }
    return Append(footer + "PAR1");
  }

 private:
  using Chunks = std::vector<ColumnChunk>;

  [[nodiscard]] Result<parquet::schema::NodePtr> MakeNode(
      const std::shared_ptr<arrow::Field>& field) const {
    parquet::schema::NodePtr node;
    if (parquet::arrow::FieldToNode(field, *properties_,
                                    *parquet::default_arrow_writer_properties(), &node)
            .ok()) {
      return node;
    }
    return DataError("Parquet has no type for {}", TypeName(*field->type()))
        .At({.column = field->name()})
        .Remedy(fmt::format("write it as text with --type {}, or leave it out with --columns",
                            Quoted(field->name() + "=string")));
  }

  Result<arrow::ArrayVector> ColumnsToStore(const Batch& batch) {
    arrow::ArrayVector columns = batch.rows->columns();
    for (int i = 0; i < schema_->num_fields(); ++i) {
      if (!is_cut_[i]) continue;
      ARROW_ASSIGN_OR_RAISE(const CutColumn cut, CutToMicroseconds(columns[i]));
      columns[i] = cut.values;
      if (cut.changed == 0) continue;
      context_.Tally(Severity::kWarning,
                     "timestamps cut to microseconds (--out-nanoseconds keeps them)",
                     cut.first_row < 0 ? Place{.column = schema_->field(i)->name()}
                                       : batch.PlaceOf(cut.first_row, i),
                     cut.changed);
    }
    return columns;
  }

  void EncodeGathered() {
    for (int i = 0; i < schema_->num_fields(); ++i) {
      encoding_.Push([this, i, pieces = std::exchange(gathered_[i], {})]() mutable {
        const auto& field = schema_->field(i);
        return At({.column = field->name()}, Encode(field, std::move(pieces)));
      });
    }
    rows_of_groups_.push_back(std::exchange(gathered_rows_, 0));
    gathered_bytes_ = 0;
  }

  [[nodiscard]] Result<Chunks> Encode(const std::shared_ptr<arrow::Field>& field,
                                      arrow::ArrayVector pieces) const {
    if (!IsFlat(*field->type())) return EncodeAnyColumn(field, std::move(pieces), properties_);
    ARROW_ASSIGN_OR_RAISE(
        ColumnChunk chunk,
        EncodeFlatColumn(*field, pieces, properties_->default_column_properties().compression()));
    return Chunks{std::move(chunk)};
  }

  Status WriteNextColumn() {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    ARROW_ASSIGN_OR_RAISE(Chunks chunks, encoding_.Pop());
    if (group_ == nullptr) group_ = footer_->AppendRowGroup();
    for (ColumnChunk& chunk : chunks) ARROW_RETURN_NOT_OK(WriteChunk(chunk));
    if (group_->current_column() + 1 < leaves_.num_columns()) return Status::OK();
    group_->set_num_rows(rows_of_groups_.front());
    group_->Finish(std::exchange(group_uncompressed_bytes_, 0));
    group_ = nullptr;
    rows_of_groups_.pop_front();
    return Status::OK();
  }

  Status WriteChunk(ColumnChunk& chunk) {
    parquet::ColumnChunkMetaDataBuilder& facts = *group_->NextColumnChunk();
    chunk.statistics.set_is_signed(facts.descr()->sort_order() == parquet::SortOrder::SIGNED);
    if (chunk.statistics.is_set()) facts.SetStatistics(chunk.statistics);
    const bool has_dictionary = chunk.dictionary_bytes > 0;
    facts.Finish(chunk.levels, has_dictionary ? position_ : 0, /*index_page_offset=*/-1,
                 position_ + chunk.dictionary_bytes, chunk.pages->size(), chunk.uncompressed_bytes,
                 has_dictionary, has_dictionary && chunk.data_pages.size() > 1,
                 chunk.dictionary_pages, chunk.data_pages);
    group_uncompressed_bytes_ += chunk.uncompressed_bytes;
    return Append(std::string_view(*chunk.pages));
  }

  Status Append(std::string_view bytes) {
    position_ += std::ssize(bytes);
    return out_->Write(bytes);
  }

  std::shared_ptr<arrow::io::OutputStream> out_;
  std::shared_ptr<parquet::WriterProperties> properties_;
  int64_t group_bytes_;
  Context& context_;
  std::shared_ptr<arrow::Schema> schema_;  ///< As it is stored.
  std::vector<bool> is_cut_;               ///< For each column, whether it has nanoseconds to lose.
  parquet::SchemaDescriptor leaves_;
  std::unique_ptr<parquet::FileMetaDataBuilder> footer_;
  int64_t rows_ = 0;
  int64_t position_ = 0;

  std::vector<arrow::ArrayVector> gathered_;
  int64_t gathered_rows_ = 0;
  int64_t gathered_bytes_ = 0;

  std::deque<int64_t> rows_of_groups_;  ///< Of those that are being encoded or written.
  parquet::RowGroupMetaDataBuilder* group_ = nullptr;
  int64_t group_uncompressed_bytes_ = 0;
  TaskQueue<Result<Chunks>> encoding_;
};

}  // namespace

Result<std::unique_ptr<Sink>> MakeParquetSink(const std::string& location, Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto properties, PropertiesFor(context.options()));
  FileFormat format{
      .extension = "parquet",
      .make_encoder = [properties, &context](
                          std::shared_ptr<arrow::io::OutputStream> out,
                          int64_t memory_bytes) -> Result<std::unique_ptr<FileEncoder>> {
        return std::make_unique<ParquetEncoder>(std::move(out), properties, memory_bytes, context);
      },
      .takes_codes = true};
  return MakeFileSink(location, std::move(format), context);
}

}  // namespace rowferry
