#include "connectors/arrow/ipc_input.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/byte_size.h>

#include <algorithm>

#include "connectors/arrow/expanded_body.h"
#include "connectors/arrow/ipc.h"
#include "connectors/arrow/slice_loader.h"
#include "core/text.h"
#include "runtime/real_bytes.h"
#include "storage/local_input.h"
#include "types/extensions.h"
#include "types/nested_types.h"
#include "types/utf8_check.h"

namespace rowferry {
namespace {

constexpr int64_t kUsualSliceBytes = int64_t{4} << 20;
constexpr int64_t kMaxSliceRows = int64_t{1} << 16;

class WatchedStream final : public ForwardStream {
 public:
  explicit WatchedStream(std::shared_ptr<arrow::io::InputStream> in) : in_(std::move(in)) {}

 private:
  Result<int64_t> ReadSome(int64_t size, char* out) override { return in_->Read(size, out); }

  std::shared_ptr<arrow::io::InputStream> in_;
};

/// Arrow would check texts one by one, which takes several times as long as all at once.
Status ValidateColumn(const std::shared_ptr<arrow::ArrayData>& column) {
  const arrow::Type::type id = column->type->id();
  if (arrow::is_string(id)) {
    const auto bytes = column->Copy();
    bytes->type = id == arrow::Type::STRING ? arrow::binary() : arrow::large_binary();
    ARROW_RETURN_NOT_OK(arrow::MakeArray(bytes)->ValidateFull());
    if (HasOnlyUtf8(*column)) return Status::OK();
  }
  return arrow::MakeArray(column)->ValidateFull();
}

/// Arrow copies the buffers of a file in another byte order, and so would copy blank memory.
bool LiesIn(const LazyBody& body, const arrow::ArrayData& column) {
  return std::ranges::all_of(column.buffers,
                             [&](const auto& part) {
                               return !part || part->size() == 0 || body.Contains(*part);
                             }) &&
         std::ranges::all_of(column.child_data,
                             [&](const auto& child) { return LiesIn(body, *child); });
}

}  // namespace

Result<std::unique_ptr<IpcInput>> IpcInput::Open(InputFile& file, Context& context) {
  std::unique_ptr<IpcInput> input(new IpcInput(file.path(), context));
  ARROW_RETURN_NOT_OK(input->Explain(input->Start(file)));
  input->schema_ = WithExtensions(input->file_ ? input->file_->schema() : input->stream_->schema());
  return input;
}

Result<std::unique_ptr<IpcInput>> IpcInput::OfCaller(BatchInput& batches, Context& context) {
  std::unique_ptr<IpcInput> input(new IpcInput(batches.path(), context));
  ARROW_RETURN_NOT_OK(input->Explain(batches.TakeBatches().Value(&input->lent_)));
  input->schema_ = WithExtensions(input->lent_->schema());
  return input;
}

Status IpcInput::Start(InputFile& file) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  // Slices cost a server many requests, and a stream a temporary file.
  bodies_.least_bytes = std::max(context_.memory().source_share() / 8, kUsualSliceBytes);
  bodies_.least_expanded_bytes = bodies_.least_bytes;
  ARROW_ASSIGN_OR_RAISE(const std::string head, file.Head());
  if (head.starts_with(kIpcFileMagic)) {
    if (!PinnedFacts(file).identity.empty()) bodies_.least_bytes = kUsualSliceBytes;
    ARROW_ASSIGN_OR_RAISE(const auto bytes, file.OpenRandomAccess());
    ARROW_ASSIGN_OR_RAISE(const int64_t size, bytes->GetSize());
    return arrow::ipc::RecordBatchFileReader::Open(WithLazyBodies(bytes, size, bodies_), options)
        .Value(&file_);
  }
  ARROW_ASSIGN_OR_RAISE(auto bytes, file.OpenStream());
  bytes_ = std::make_shared<WatchedStream>(std::move(bytes));
  return arrow::ipc::RecordBatchStreamReader::Open(WithLazyBodies(bytes_, bodies_, context_),
                                                   options)
      .Value(&stream_);
}

Result<std::optional<int64_t>> IpcInput::CountRows() const {
  if (!file_) return std::nullopt;
  const auto rows = file_->CountRows();
  ARROW_RETURN_NOT_OK(Explain(rows.status()));
  return std::optional(*rows);
}

Result<std::shared_ptr<arrow::RecordBatch>> IpcInput::ReadStored() {
  if (lent_) return At({.location = path_}, lent_->Next());
  if (file_ && next_ == file_->num_record_batches()) return nullptr;
  auto batch = file_ ? file_->ReadRecordBatch(next_++) : stream_->Next();
  ARROW_RETURN_NOT_OK(Explain(batch.status()));
  // A writer that dies between two batches leaves a stream that lacks only its end marker.
  if (stream_ && bytes_->passed_end()) return Explain(Status::Invalid("it has no end marker"));
  lazy_ = std::move(bodies_.latest);
  const auto is_lazy = [this](const auto& column) { return LiesIn(*lazy_, *column); };
  if (!lazy_ || !*batch || std::ranges::all_of((*batch)->column_data(), is_lazy)) return batch;
  if (!file_) return Explain(Status::NotImplemented("a large batch is in another byte order"));
  bodies_.least_bytes = bodies_.least_expanded_bytes = INT64_MAX;
  --next_;
  return ReadStored();
}

Status IpcInput::Advance(std::span<const int> fields) {
  stored_.reset();
  lazy_.reset();
  offset_ = 0;
  ARROW_ASSIGN_OR_RAISE(const auto whole, ReadStored());
  if (!whole) return Status::OK();
  const int64_t rows = whole->num_rows();
  arrow::FieldVector wanted;
  std::vector<std::shared_ptr<arrow::ArrayData>> columns;
  for (const int field : fields) {
    wanted.push_back(whole->schema()->field(field));
    columns.push_back(whole->column_data(field));
  }
  if (rows < 0 || std::ranges::any_of(columns, [&](auto& one) { return one->length != rows; })) {
    return Explain(Status::Invalid("its columns differ in length"));
  }
  // Columns of nulls take no bytes, so a tiny file could claim rows without end.
  if (rows > INT32_MAX && arrow::util::TotalBufferSize(*whole) < rows / 8) {
    return Explain(Status::Invalid("a batch claims ", rows, " rows, and has no data for them"));
  }
  if (lazy_ && lazy_->compression != arrow::Compression::UNCOMPRESSED) {
    ARROW_RETURN_NOT_OK(Explain(ExpandBody(*lazy_, columns, context_).Value(&lazy_)));
  }
  stored_ = arrow::RecordBatch::Make(arrow::schema(std::move(wanted)), rows, std::move(columns));
  if (!lazy_) {
    return ForEachColumn([this](int i) { return ValidateColumn(stored_->column_data(i)); });
  }
  slice_rows_ = 1 + (rows / (1 + (lazy_->size() / SliceBytes())));
  return Status::OK();
}

Status IpcInput::ForEachColumn(const std::function<Status(int)>& work) const {
  constexpr int64_t kFewRows = 64;
  const size_t columns = stored_->num_columns();
  const size_t tasks = std::min<size_t>(
      columns, stored_->num_rows() < kFewRows ? 1 : size_t{4} * context_.pool().threads());
  const Status status = ParallelFor(context_.pool(), tasks, [&](size_t task) {
    for (size_t i = task * columns / tasks; i < (task + 1) * columns / tasks; ++i) {
      ARROW_RETURN_NOT_OK(work(static_cast<int>(i)));
    }
    return Status::OK();
  });
  return lazy_ && status.IsCapacityError() ? status : Explain(status);
}

int64_t IpcInput::SliceBytes() const {
  constexpr int64_t kLeastColumnBytes = 16 << 10;
  return std::min(std::max(kUsualSliceBytes, kLeastColumnBytes * stored_->num_columns()),
                  context_.memory().transit_share() / 4);
}

Result<IpcInput::Rows> IpcInput::LoadSlices() {
  Rows rows{.count = std::min({slice_rows_, kMaxSliceRows, stored_->num_rows() - offset_}),
            .columns = arrow::ArrayVector(stored_->num_columns())};
  SliceLoader loader(*lazy_, rows.count > 1 ? 2 * SliceBytes() : INT64_MAX);
  const Status status = ForEachColumn([&](int i) {
    ARROW_ASSIGN_OR_RAISE(const auto slice,
                          loader.Load(*stored_->column_data(i), offset_, rows.count));
    ARROW_RETURN_NOT_OK(ValidateColumn(slice));
    rows.columns[i] = arrow::MakeArray(slice);
    return Status::OK();
  });
  if (status.IsCapacityError() && rows.count > 1) {
    slice_rows_ = std::max<int64_t>(rows.count / 4, 1);
    return LoadSlices();
  }
  ARROW_RETURN_NOT_OK(status);
  // Runs and codes stand for more bytes than were loaded.
  const auto loaded = arrow::RecordBatch::Make(stored_->schema(), rows.count, rows.columns);
  const int64_t bytes = std::max({loader.bytes(), RealBytes(*loaded), int64_t{1}});
  slice_rows_ = 1 + (rows.count * SliceBytes() / bytes);
  if (bytes <= 2 * SliceBytes()) return rows;
  rows.count = RowsWithin(*loaded, 0, SliceBytes());
  rows.columns = loaded->Slice(0, rows.count)->columns();
  return rows;
}

Result<IpcInput::Rows> IpcInput::Next(std::span<const int> fields) {
  while (!stored_ || offset_ == stored_->num_rows()) {
    ARROW_RETURN_NOT_OK(Advance(fields));
    if (!stored_) return Rows();
  }
  Rows rows;
  if (lazy_) {
    ARROW_ASSIGN_OR_RAISE(rows, LoadSlices());
  } else {
    rows.count = RowsWithin(*stored_->Slice(offset_, kMaxSliceRows), 0, SliceBytes());
    rows.columns = stored_->Slice(offset_, rows.count)->columns();
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    rows.columns[i] = WithType(rows.columns[i], schema_->field(fields[i])->type());
  }
  offset_ += rows.count;
  return rows;
}

Status IpcInput::Explain(const Status& status) const {
  if (status.ok() || status.detail() || status.IsOutOfMemory()) {
    return At({.location = path_}, status);
  }
  if (lent_) {
    return DataError("a record batch is not valid ({})", Printable(status.message()))
        .At({.location = path_});
  }
  return DataError("the file is not Arrow IPC, or is cut short or damaged ({})",
                   Printable(status.message()))
      .At({.location = path_})
      .Remedy("get a complete copy of the file");
}

}  // namespace rowferry
