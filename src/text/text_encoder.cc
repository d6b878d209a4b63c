#include "text/text_encoder.h"

#include <arrow/io/interfaces.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

namespace rowferry {
namespace {

constexpr int64_t kPieceBytes = 512 << 10;
// Digits, quotes and escapes make text larger than the values.
constexpr int64_t kMemoryPerPiece = 6 * kPieceBytes;

class TextEncoder final : public FileEncoder {
 public:
  TextEncoder(std::unique_ptr<RowSpeller> speller, std::shared_ptr<arrow::io::OutputStream> out,
              int64_t memory_bytes, Context& context)
      : speller_(std::move(speller)),
        out_(std::move(out)),
        in_flight_(context.TasksInFlight(kMemoryPerPiece, memory_bytes)),
        tasks_(context.pool()) {}

  Status StartTable(const std::string& /*name*/,
                    const std::shared_ptr<arrow::Schema>& schema) override {
    for (const auto& field : schema->fields())
      least_row_bytes_ += std::ssize(field->name()) / 4 + 1;
    return Put(speller_->Start(*schema));
  }

  Status Write(const Batch& batch) override {
    const int64_t rows = batch.num_rows();
    if (rows == 0) return Status::OK();
    const int64_t step = 1 + (kPieceBytes / ((batch.ByteSize() / rows) + least_row_bytes_));
    for (int64_t start = 0; start < rows; start += step) {
      while (tasks_.size() >= in_flight_ || tasks_.ready()) ARROW_RETURN_NOT_OK(Put(tasks_.Pop()));
      tasks_.Push([this, piece = batch.Slice(start, step)] { return speller_->Spell(piece); });
    }
    rows_ += rows;
    return Status::OK();
  }

  Result<int64_t> FinishTable() override {
    while (!tasks_.empty()) ARROW_RETURN_NOT_OK(Put(tasks_.Pop()));
    return rows_;
  }

  Status Finish() override { return Status::OK(); }

 private:
  Status Put(const Result<SpelledRows>& spelled) {
    ARROW_RETURN_NOT_OK(spelled);
    if (spelled->on_written) spelled->on_written();
    return out_->Write(spelled->text);
  }

  std::unique_ptr<RowSpeller> speller_;
  std::shared_ptr<arrow::io::OutputStream> out_;
  size_t in_flight_;
  int64_t least_row_bytes_ = 1;  ///< A format may repeat the names in each row.
  int64_t rows_ = 0;
  TaskQueue<Result<SpelledRows>> tasks_;
};

}  // namespace

std::unique_ptr<FileEncoder> MakeTextEncoder(std::unique_ptr<RowSpeller> speller,
                                             std::shared_ptr<arrow::io::OutputStream> out,
                                             int64_t memory_bytes, Context& context) {
  return std::make_unique<TextEncoder>(std::move(speller), std::move(out), memory_bytes, context);
}

}  // namespace rowferry
