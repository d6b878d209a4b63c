#include "text/blocks.h"

#include <arrow/io/interfaces.h>
#include <simdutf.h>

#include <algorithm>

#include "core/text.h"
#include "text/encoding.h"

namespace rowferry {
namespace {

constexpr int64_t kLongestRow = int64_t{1} << 30;
// A block's values may take this much memory per byte of text, when each is one digit.
constexpr int64_t kMemoryPerByte = 8;

// DOS programs end a file with Ctrl-Z, and some fill its last record with more of them.
void DropEndMark(std::string& text) {
  constexpr char kEndMark = '\x1A';
  const size_t end = text.find_last_not_of("\r\n") + 1;
  const size_t start = std::string_view(text).substr(0, end).find_last_not_of(kEndMark) + 1;
  const bool has_own_line = start == 0 || text[start - 1] == '\n' || text[start - 1] == '\r';
  if (start < end && (end == text.size() || has_own_line)) text.resize(start);
}

// It is recursive, because a thread that waits for its blocks may start on a file of another
// source.
std::recursive_mutex long_row_mutex;
thread_local LongRowTurn* innermost_turn = nullptr;

}  // namespace

LongRowTurn::LongRowTurn()
    : outer_(std::exchange(innermost_turn, this)), lock_(long_row_mutex, std::defer_lock) {}

LongRowTurn::~LongRowTurn() { innermost_turn = outer_; }

void LongRowTurn::Await() {
  if (innermost_turn != nullptr && !innermost_turn->lock_) innermost_turn->lock_.lock();
}

TextBlock TextBlock::Of(std::string_view text, int64_t line) {
  TextBlock block{.line = line};
  block.bytes.reserve(text.size() + kPadding);
  block.bytes.append(text).append(kPadding, '\n');
  return block;
}

Status TextBlock::CheckUtf8(std::string_view remedy) const {
  const std::string_view rest = text();
  const auto checked = simdutf::validate_utf8_with_errors(rest.data(), rest.size());
  if (checked.error == simdutf::SUCCESS) return Status::OK();
  constexpr size_t kShown = 16;
  const std::string_view before = rest.substr(0, checked.count);
  const size_t word = before.find_last_of("\r\n ,;\t\"") + 1;
  const size_t from = std::max(word, before.size() - std::min(before.size(), kShown));
  return DataError("the text is not UTF-8: {}", Quoted(rest.substr(from, before.size() - from + 1)))
      .At({.row = line + CountLineEnds(before), .row_is_line = true})
      .Remedy(std::string(remedy));
}

int64_t CountLineEnds(std::string_view text) {
  const auto ends_line = [](char c, char next) {
    return static_cast<uint8_t>(c == '\n') |
           (static_cast<uint8_t>(c == '\r') & static_cast<uint8_t>(next != '\n'));
  };
  // The compiler vectorises a loop of fixed length that counts in a byte.
  constexpr size_t kStride = 128;
  int64_t count = 0;
  for (; text.size() > kStride; text.remove_prefix(kStride)) {
    uint8_t in_stride = 0;
    for (size_t i = 0; i < kStride; ++i) in_stride += ends_line(text[i], text[i + 1]);
    count += in_stride;
  }
  for (size_t i = 0; i < text.size(); ++i) {
    count += ends_line(text[i], i + 1 < text.size() ? text[i + 1] : '\0');
  }
  return count;
}

size_t CutAfterLastLine(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);  // The LF of a CR LF may be still to come.
  const auto is_line_end = [](char c) { return c == '\n' || c == '\r'; };
  return text.rend() - std::find_if(text.rbegin(), text.rend(), is_line_end);
}

TextBlockReader::TextBlockReader(std::shared_ptr<arrow::io::InputStream> stream, std::string path,
                                 Context& context)
    : stream_(std::move(stream)),
      path_(std::move(path)),
      context_(context),
      block_size_(std::min<int64_t>(context.memory().total() / 128, 1 << 20)) {}

Result<std::unique_ptr<TextBlockReader>> TextBlockReader::Open(InputFile& file,
                                                               const std::string& encoding,
                                                               Context& context) {
  ARROW_ASSIGN_OR_RAISE(const std::string head, file.Head());
  ARROW_ASSIGN_OR_RAISE(auto stream, file.OpenStream());
  ARROW_ASSIGN_OR_RAISE(stream, AsUtf8(std::move(stream), head, encoding));
  std::unique_ptr<TextBlockReader> reader(
      new TextBlockReader(std::move(stream), file.path(), context));
  ARROW_ASSIGN_OR_RAISE(const std::string_view start, reader->Peek(kByteOrderMark.size()));
  if (start.starts_with(kByteOrderMark)) reader->Skip(kByteOrderMark.size());
  return reader;
}

Status TextBlockReader::Fill(size_t size) {
  // The first reads are small, because most files of a large folder are small.
  constexpr size_t kFirstStep = 16 << 10;
  while (!drained_ && pending_.size() < size) {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    const size_t filled = pending_.size();
    const size_t step = std::min(size - filled, std::max(pending_.capacity() * 4, kFirstStep));
    Result<int64_t> count = 0;
    pending_.reserve(filled + step + TextBlock::kPadding);
    pending_.resize_and_overwrite(filled + step, [&](char* bytes, size_t /*size*/) {
      count = stream_->Read(static_cast<int64_t>(step), bytes + filled);
      return filled + (count.ok() ? *count : 0);
    });
    ARROW_RETURN_NOT_OK(At({.location = path_}, count.status()));
    drained_ = *count == 0;
    if (drained_) DropEndMark(pending_);
  }
  return Status::OK();
}

Result<std::string_view> TextBlockReader::Peek(size_t size) {
  ARROW_RETURN_NOT_OK(Fill(size));
  return pending_;
}

void TextBlockReader::Skip(size_t size) {
  line_ += CountLineEnds(std::string_view(pending_).substr(0, size));
  offset_ += static_cast<int64_t>(std::min(size, pending_.size()));
  pending_.erase(0, size);
}

Status TextBlockReader::SkipTo(TextPosition position) {
  auto* const file = dynamic_cast<arrow::io::RandomAccessFile*>(stream_.get());
  while (offset_ < position.offset) {
    const int64_t gap = position.offset - offset_;
    if (pending_.empty() && file != nullptr) {
      ARROW_ASSIGN_OR_RAISE(const int64_t now, file->Tell());
      ARROW_RETURN_NOT_OK(file->Seek(now + gap));
      offset_ = position.offset;
      break;
    }
    if (pending_.empty()) ARROW_RETURN_NOT_OK(Fill(block_size_));
    if (pending_.empty()) return DataError("the file changed while it was read");
    const int64_t dropped = std::min(gap, std::ssize(pending_));
    pending_.erase(0, dropped);
    offset_ += dropped;
  }
  line_ = position.line;
  return Status::OK();
}

Status TextBlockReader::SkipToLine(int64_t line) {
  while (line_ < line) {
    ARROW_ASSIGN_OR_RAISE(const size_t size, Measure(size_t{16} << 10, CutAfterLastLine));
    if (size == 0) break;
    const std::string_view text = std::string_view(pending_).substr(0, size);
    size_t end = 0;
    for (int64_t at = line_; at < line && end < size; ++at) {
      end = std::min(text.find_first_of("\r\n", end), size - 1);
      end += text.substr(end).starts_with("\r\n") ? 2 : 1;
    }
    Skip(end);
  }
  return Status::OK();
}

Result<size_t> TextBlockReader::Measure(size_t size, const RowCutter& cut) {
  const auto longest = static_cast<size_t>(std::min(context_.memory().total() / 8, kLongestRow));
  for (;; size = std::min(size * 2, longest)) {
    ARROW_RETURN_NOT_OK(Fill(size + kMinTail + 1));
    if (pending_.size() <= size + kMinTail) return pending_.size();
    if (const size_t rows = cut(std::string_view(pending_).substr(0, size))) return rows;
    if (size >= longest) break;
    if (size >= 2 * block_size_) LongRowTurn::Await();
  }
  return DataError("the row is longer than {} MiB, an eighth of --memory", longest >> 20)
      .At({.location = path_, .row = line_, .row_is_line = true})
      .Remedy("look for a quote that is never closed, or raise --memory");
}

Result<TextBlock> TextBlockReader::PeekBlock(size_t size, const RowCutter& cut) {
  ARROW_ASSIGN_OR_RAISE(size, Measure(size, cut));
  TextBlock block = TextBlock::Of(std::string_view(pending_).substr(0, size), line_);
  block.is_last = drained_ && size == pending_.size();
  return block;
}

Result<TextBlock> TextBlockReader::Next(const RowCutter& cut) {
  ARROW_ASSIGN_OR_RAISE(const size_t size, Measure(block_size_, cut));
  TextBlock block{.bytes = std::move(pending_), .line = line_};
  block.is_last = drained_ && size == block.bytes.size();
  pending_.clear();
  if (!block.is_last) pending_.reserve(block_size_ + kMinTail + 1 + TextBlock::kPadding);
  pending_.append(block.bytes, size);
  block.bytes.resize(size);
  block.bytes.append(TextBlock::kPadding, '\n');
  line_ += CountLineEnds(block.text());
  offset_ += static_cast<int64_t>(size);
  block.end = position();
  return block;
}

size_t TextBlockReader::BlocksInFlight(size_t files) const {
  const auto sharing =
      std::clamp<int64_t>(static_cast<int64_t>(files), 1, int64_t{2} * context_.pool().threads());
  return context_.TasksInFlight(static_cast<int64_t>(block_size_) * kMemoryPerByte,
                                context_.memory().source_share() / sharing);
}

}  // namespace rowferry
